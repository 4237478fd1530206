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
function native.first_dimensions(paths) end

---The hashes are of the case's first image and of its regions.
---@alias foschia.CaseReport
---| fun(case: integer, failure: string?, image: string, regions: string, has_spacing: boolean,
---    perceptual: string)

---@class foschia.Extraction
---@field filters foschia.Spec[]?
---@field extractors foschia.Spec[]
---@field cohort foschia.Spec? or else `images`
---@field first integer? with `count`, some of the cohort's cases
---@field count integer?
---@field images string[]? case after case, a file for each sequence that is no channel
---@field masks string[]?
---@field sequences { name: string?, channel: integer? }[]?
---@field regions { name: string?, labels: foschia.Labels? }[]?
---@field may_be_absent boolean? a region that is not there gives missing values
---@field dimensions 2|3|nil if nil, it is set to those of the first image
---@field threads integer
---@field any_colour boolean?
---@field lookalikes boolean? asks for thumbnails
---@field shelf foschia.Shelf? of cases that were measured by the same request
---@field report foschia.CaseReport?

---@param extraction foschia.Extraction
---@return foschia.Table
---@return foschia.Thumbnails?
function native.extract(extraction) end
