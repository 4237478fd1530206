---@meta _
-- lua/binding/conformance.c

---@class foschia.native
local native = {}

---@alias foschia.Ruling "kept"|"excused"|"broken"|"crashed"|"hung"

---Runs a function in a child process. Only for a process that has no other threads.
---@param seconds integer
---@param action fun(): string?
---@return foschia.Ruling
---@return string text what it returned, or else the reason
function native.isolate(seconds, action) end

---Loads one more module. Only within `isolate`.
---@param path string absolute
function native.add_module(path) end

---@param kind string
---@return { text: string, is_aim: boolean }[]
function native.promises(kind) end

---Returns if the promise is kept. Only within `isolate`.
---@param kind string
---@param spec foschia.Spec
---@param promise integer its position
---@param samples string[] files for a reader
function native.hold(kind, spec, promise, samples) end
