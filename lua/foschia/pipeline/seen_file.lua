-- model.seen: the record of a model's training cases, in a file beside it, so that the model can be
-- shared without it. docs/reference/models.md has the layout.
local check = require "foschia.base.check"
local files = require "foschia.base.files"
local formats = require "foschia.exchange.formats"
local lists = require "foschia.base.lists"
local migration = require "foschia.base.migration"
local native = require "foschia.native"
local seen = require "foschia.pipeline.seen"

local seen_file = {}

local FORMAT, VERSION = "foschia-seen", 2
local MAX_BYTES = 1 << 30
---A record's sets of hashes, in the order in which they follow its header. That has their sizes.
local SETS = { "patients", "images", "rows", "in_rules" }
local HASH_BYTES = native.perceptual_hash_bytes

---Where a fold's perceptual hashes are: all the folds share one file, of the whole data set's.
---@class foschia.SharedHashes
---@field file string in the model's folder
---@field held_out integer[] the rows that the model was not trained on

---@param model string its path
---@return string
function seen_file.path(model)
  return model:gsub("%.json$", "") .. ".seen"
end

---@param header table
---@param hashes string
---@return string
local function encode(header, hashes)
  header.format, header.format_version, header.checksum = FORMAT, VERSION, native.hash(hashes)
  return native.json_encode(header) .. "\n" .. hashes
end

---@param path string
local function refuse_damaged(path)
  check.fail("%s: this record of a model's training cases is damaged. Copy it from the fit's "
    .. "folder again, or remove it to go without the check for training cases", path)
end

---@param path string
---@return table header
---@return string hashes
local function read(path)
  local text = files.read(path, MAX_BYTES)
  local ending = text:find("\n", 1, true) or 1
  local header, hashes = native.json_decode(text:sub(1, ending - 1)), text:sub(ending + 1)
  header = type(header) == "table" and header or {}
  if header.format == FORMAT and header.format_version ~= VERSION
    and header.format_version ~= 1 then
    check.fail("%s: the record has format version %s, and this release reads version %d; upgrade "
      .. "Foschia", path, header.format_version, VERSION)
  elseif header.format ~= FORMAT or header.checksum ~= native.hash(hashes) then
    refuse_damaged(path)
  end
  return header, hashes
end

---@param hashes string
---@return string
local function shared_name(hashes)
  return ("images-%s.seen"):format(native.hash(hashes))
end

---@param perceptual_hashes string[] of every row
---@return string name of their file, in the folder of the folds' models
---@return string content
function seen_file.encode_shared(perceptual_hashes)
  local hashes = table.concat(perceptual_hashes)
  return shared_name(hashes), encode({}, hashes)
end

---@param text string of the model, to which the record is tied
---@param record foschia.Seen
---@param shared foschia.SharedHashes? in place of the record's own
---@return string
function seen_file.encode(text, record, shared)
  local sets, sizes, own = {}, {}, record.in_rules or {}
  for _, name in ipairs(SETS) do
    local set = name == "in_rules" and own.rows or record[name]
    sets[#sets + 1], sizes[name] = set, set and #set
  end
  return encode({ model = native.hash(text), salt = record.salt, chance = record.chance,
    chance_in_rules = own.chance, sizes = sizes, shared = shared },
    table.concat(sets) .. (record.perceptual or ""))
end

---@param header table
---@param body string
---@return any record
---@return string perceptual hashes
local function decode(header, body)
  if header.format_version == 1 then
    return migration.seen(header.seen), body
  end
  local record, at = { salt = header.salt, chance = header.chance }, 0
  for _, name in ipairs(SETS) do
    local size = type(header.sizes) ~= "table" or header.sizes[name]
    if size and not (math.type(size) == "integer" and size > 0 and size <= #body - at) then
      return nil, ""
    end
    record[name], at = size and body:sub(at + 1, at + size) or nil, at + (size or 0)
  end
  record.in_rules = record.in_rules and { rows = record.in_rules, chance = header.chance_in_rules }
  return record, body:sub(at + 1)
end

---@param path string of the record
---@param shared any
---@return string? hashes nil if their file is not there
local function read_shared(path, shared)
  if type(shared) ~= "table" or type(shared.held_out) ~= "table"
    or not tostring(shared.file):find "^images%-%x+%.seen$" then
    refuse_damaged(path)
  end
  path = files.folder_of(path) .. "/" .. shared.file
  if not files.mode(path) then
    return nil
  end
  local _, hashes = read(path)
  if shared_name(hashes) ~= shared.file then
    refuse_damaged(path)
  end
  return table.concat(lists.map(lists.others(shared.held_out, #hashes // HASH_BYTES), function(row)
    return hashes:sub((row - 1) * HASH_BYTES + 1, row * HASH_BYTES)
  end))
end

---A model's own record.
---@param saved { path: string, hash: string, seen: foschia.Seen? }
---@return foschia.Seen? record
---@return string? why_not a sentence for the summary
function seen_file.load(saved)
  local path, sentence = seen_file.path(saved.path), "OVERLAP NOT CHECKED. Foschia could not check "
    .. "that these patients are new, since %s: %s."
  if saved.seen then
    return saved.seen
  elseif formats.of(saved.path) then
    return nil, sentence:format("the model is another tool's file",
      "it has no record of its training cases")
  elseif not files.mode(path) then
    return nil, sentence:format("the record of the model's training cases is not beside it",
      "a fit saves it as " .. files.printable(path))
  end
  local header, body = read(path)
  local record, hashes = decode(header, body)
  if header.model ~= saved.hash then
    return nil, sentence:format("the record beside the model is another model's, or the model was "
      .. "edited", files.printable(path))
  elseif not seen.is_whole(record) then
    refuse_damaged(path)
  end
  if header.shared then
    record.perceptual = read_shared(path, header.shared)
  else
    record.perceptual = hashes ~= "" and hashes or nil
  end
  return record
end

return seen_file
