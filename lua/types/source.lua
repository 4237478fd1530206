---@meta _
-- lua/binding/cases/source.c

---@class foschia.native
local native = {}

---An image in memory. It can stand wherever a case has a file's path.
---@class foschia.Image

---@class foschia.ImageFields
---@field pixels string|userdata in the machine's byte order; channels vary fastest, then x, y and z
---@field size integer[] along x, y and perhaps z
---@field type "uint8"|"uint16"|"int16"|"float32"|"float64"
---@field spacing number[]? in millimetres, along the same axes
---@field origin number[]? the first pixel's centre, in millimetres, as in ITK and DICOM
---@field direction number[]? with `origin`: three numbers for the x axis, then for y and for z
---@field channels integer? separate images or layers, and not colours
---@field has_place boolean? only from `image_fields`
---@field integers boolean? floats stand for integers that are too wide for the other types

---@param fields foschia.ImageFields
---@return foschia.Image
function native.new_image(fields) end

---@param image foschia.Image
---@param with_pixels boolean?
---@return foschia.ImageFields fields with `has_place`, and `is_drawn` if DICOM segments made it
function native.image_fields(image, with_pixels) end

---Reads the files of a source's one case. The images may be closed, to free their memory.
---@param source foschia.Source
---@return foschia.Image image
---@return foschia.Image mask
---@return string remarks
function native.load_case(source) end

---@class foschia.SourceCase
---@field [integer] string|foschia.Image one for each sequence that is no channel
---@field number integer? instead, in the cohort
---@field fault string? why it cannot be loaded, if that is known
---@field mask string|foschia.Image|nil
---@field label integer? in place of each region's labels
---@field layer integer? the only one of the mask that is read
---@field outline string? a segmenter's, in place of the mask; "" for no mask at all
---@field follows boolean? it is the next slice of the case before it
---@field group integer? which the cases of one patient share
---@field hint number[]? a seed's x, y and z, or those of a box's two corners; z may be NaN

---@class foschia.Source
---@field cases foschia.SourceCase[]
---@field cohort foschia.Spec?
---@field sequences { name: string?, channel: integer? }[]
---@field regions { name: string?, labels: foschia.Labels? }[]
---@field any_colour boolean?
---@field keeps_grids boolean?
---@field presumes_label boolean?
---@field perturbation foschia.Spec? of every case's images or mask
---@field perturbation_seed integer?

---@param source foschia.Source
---@return string? key of the cases' content; nil if their files alone do not say what that is
function native.cases_key(source) end

---@param cohort foschia.Spec
---@return string[] classes
---@return integer[] patients
function native.cohort_cases(cohort) end

---@param path string of a regular file
---@return boolean
function native.starts_as_image(path) end

---@param images (string|foschia.Image)[]
---@return 2|3|nil dimensions of the first that can be read
---@return boolean? has_depth its file gives it a third axis
function native.first_dimensions(images) end
