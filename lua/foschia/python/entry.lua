-- Where each call from Python starts.
require "foschia.base.bytecode" -- first, so that it serves the rest

---@param module string
---@param name string of one of its functions
---@param ... any
---@return boolean is_done
---@return any ... the function's results, or else its message
return function(module, name, ...)
  return pcall(function(...) return require(module)[name](...) end, ...)
end
