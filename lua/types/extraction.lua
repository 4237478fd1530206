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

---@class foschia.Extraction
---@field extractors foschia.Spec[]
---@field cohort foschia.Spec? or else `images` and `masks`
---@field images string[]?
---@field masks string[]?
---@field threads integer
---@field any_colour boolean?
---@field lookalikes boolean?
---@field report fun(case: integer, failure: string?, image_hash: string, region_hash: string)?

---@param extraction foschia.Extraction
---@return foschia.Table
---@return integer[]? lookalikes for each case, the first case of its group
---@return foschia.Duplicate[]? duplicates in order of `first`
function native.extract(extraction) end
