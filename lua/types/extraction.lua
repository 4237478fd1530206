---@meta _
-- lua/binding/cases/extraction.c

---@class foschia.native
local native = {}

---@param extractor foschia.Spec
---@return boolean
function native.needs_region(extractor) end

---@class foschia.Duplicate
---@field first integer a case before `second`
---@field second integer
---@field correlation number
---@field mirrored boolean

---@class foschia.CaseResult
---@field failure string?
---@field remarks string a line each
---@field image_hash string of the case's first image
---@field region_hash string
---@field perceptual_hash string
---@field tones foschia.Tones
---@field has_spacing boolean
---@field nesting integer[] the mask's labels from the innermost, if regions choose them by number

---@class foschia.Extraction: foschia.Source
---@field filters foschia.Spec[]?
---@field extractors foschia.Spec[]
---@field may_be_absent boolean? a region that is not there gives missing values
---@field dimensions 2|3|nil if nil, it is set to those of the first image
---@field has_depth boolean? set with `dimensions`
---@field as_volume boolean[]? the extractors that take a volume of one slice for a volume
---@field threads integer
---@field lookalikes boolean? asks for thumbnails
---@field case_cache foschia.CaseCache? of cases that were measured by the same request
---@field report fun(case: integer, result: foschia.CaseResult)?

---@param extraction foschia.Extraction
---@return foschia.Table
---@return foschia.Thumbnails?
function native.extract(extraction) end

---For a caller that has one case at a time. `measure` gives that case's features as packed doubles,
---and the remarks on it.
---@param extraction foschia.Extraction with no cases
---@return fun(source: foschia.Source): string, string measure
---@return string[] names
---@return userdata memory which may be closed
function native.open_measurer(extraction) end
