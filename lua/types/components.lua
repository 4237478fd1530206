---@meta _
-- lua/binding/components.c

---@class foschia.native
local native = {}

---A plugin with its parameters, as plain data.
---@class foschia.Spec
---@field kind string
---@field plugin string
---@field params table<string, any>

---@class foschia.Param
---@field name string
---@field summary string
---@field domain string
---@field default string?
---@field is_list boolean
---@field type string a fos_type, in lower case and without its prefix
---@field choices string[]
---@field kind string? of a component
---@field least number of an integer or a number
---@field most number

---A fos_role.
---@alias foschia.MaskRole "label"|"volume"|"regrid"
---@alias foschia.Role foschia.MaskRole|"hints"|"adapt"|"given"|"derived"|"spreads"|foschia.FileRole
---@alias foschia.FileRole "script"|"code"|"hash"|"methods"|"pretrained"|"pretrained_hash"

---@class foschia.Plugin
---@field kind string
---@field name string
---@field summary string
---@field methods string?
---@field templates string?
---@field companion string?
---@field roles table<foschia.Role, string> the name of the parameter that has each
---@field module string
---@field interface_version integer
---@field state_version integer
---@field params foschia.Param[]

---@return foschia.Plugin[]
function native.plugins() end

---@return string[]
function native.kinds() end

---Checks a specification, and fills in its defaults.
---@param kind string
---@param spec table|string
---@return foschia.Spec?
---@return string problem
---@return string? parameter the one at fault
function native.resolve(kind, spec) end

---Checks a network's data and shapes, and fills in its layers' defaults.
---@param network table
---@return foschia.Network?
---@return string problem
function native.resolve_network(network) end

---@param wanted string
---@param names string[]
---@return string
function native.nearest(wanted, names) end

---@param wanted string which is not among the names
---@param names string[]
---@return string clause that ends a message: a name that is near, or all of a very few, or nothing
function native.suggest(wanted, names) end

---Wraps a function so that its caller's line is known even after a tail call.
---@generic F: function
---@param wrapped F
---@return F
function native.keep_caller(wrapped) end
