-- A file that a recipe names is looked for in the working folder, and then beside the recipe.
local files = require "foschia.base.files"
local settings = require "foschia.base.settings"

---@param path string
---@return string path as it was given, if the file is in neither place
return function(path)
  if not settings.recipe_folder or files.mode(path) or path:find "^/" then
    return path
  end
  local beside = settings.recipe_folder .. "/" .. path
  return files.mode(beside) and beside or path
end
