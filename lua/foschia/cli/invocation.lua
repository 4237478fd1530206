-- What the command line says of every verb that it leads to: its recipe, its seed and its folder.
local arguments = require "foschia.cli.arguments"
local check = require "foschia.base.check"
local native = require "foschia.native"
local shell = require "foschia.base.shell"

---@class foschia.CommandLine
---@field recipe { path: string, hash: string }?
---@field seed integer? overrides the recipe's
---@field folder string? of --out
local invocation = {}

---The folders that verbs have taken so far. The first of --out stays locked, since later ones lie
---within it.
---@type foschia.Claim[]
local claims = {}
local has_declined = false

---With --out, a recipe's first run gets that folder, and later ones get folders within it.
---@param own any what the verb's `out` says
---@param usual true? what stands for it if it says nothing
---@return any
function invocation.out(own, usual)
  if own == nil then
    own = usual
  end
  has_declined = has_declined or own == false
  if not (own and invocation.folder) then
    return own
  end
  return claims[1] and ("%s/study-%d"):format(invocation.folder, #claims + 1) or invocation.folder
end

---@param claim foschia.Claim
local function on_claim(claim)
  table.insert(claims, claim)
  claim.is_lasting = claim.path == invocation.folder
  -- --out can stand for a folder that nobody named only if it is the recipe's first.
  if claim.can_resume and (claim.is_named or #claims == 1) then
    native.say_on_interrupt(("\nInterrupted. To carry on, run the same command%s.\n")
      :format(claim.is_named and "" or " with --out " .. shell.quoted(claim.path)))
  end
end

---For the end of a recipe: --out must not pass for a folder that was written.
function invocation.refuse_unused_folder()
  if invocation.folder and has_declined and not claims[1] then
    check.fail "nothing was written to the folder of --out, since the recipe says out = false"
  end
end

---@return foschia.Invocation
function invocation.current()
  return { recipe = invocation.recipe, arguments = arguments.typed, seed = invocation.seed,
    on_claim = on_claim }
end

return invocation
