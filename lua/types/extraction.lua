---@meta _
-- lua/binding/extraction.c

---@class foschia.native
local native = {}

---@param cohort foschia.Spec
---@return string[] classes
---@return integer[] patients
function native.cohort_cases(cohort) end

---@param extractor foschia.Spec
---@return boolean
function native.needs_region(extractor) end

---@param path string of a regular file
---@return boolean
function native.starts_as_image(path) end

---@class foschia.Duplicate
---@field first integer a case before `second`
---@field second integer
---@field correlation number
---@field mirrored boolean

---@param paths string[]
---@return 2|3|nil dimensions of the first image that can be read
---@return integer? position
---@return boolean? has_depth its file gives it a third axis
function native.first_dimensions(paths) end

---@class foschia.CaseOutcome
---@field failure string?
---@field remarks string a line each
---@field image_hash string of the case's first image
---@field region_hash string
---@field perceptual_hash string
---@field has_spacing boolean
---@field nesting integer[] the mask's labels from the innermost, if regions choose them by number

---@class foschia.Extraction
---@field filters foschia.Spec[]?
---@field extractors foschia.Spec[]
---@field cohort foschia.Spec? or else `images`
---@field first integer? with `count`, some of the cohort's cases
---@field count integer?
---@field images string[]? case after case, a file for each sequence that is no channel
---@field masks string[]?
---@field choices (foschia.MaskChoice|false)[]? of each case
---@field sequences { name: string?, channel: integer? }[]?
---@field regions { name: string?, labels: foschia.Labels? }[]?
---@field may_be_absent boolean? a region that is not there gives missing values
---@field dimensions 2|3|nil if nil, it is set to those of the first image
---@field has_depth boolean? set with `dimensions`
---@field as_volume boolean[]? the extractors that take a volume of one slice for a volume
---@field threads integer
---@field any_colour boolean?
---@field lookalikes boolean? asks for thumbnails
---@field case_cache foschia.CaseCache? of cases that were measured by the same request
---@field report fun(case: integer, outcome: foschia.CaseOutcome)?

---@param extraction foschia.Extraction
---@return foschia.Table
---@return foschia.Thumbnails?
function native.extract(extraction) end
