-- model.seen: the record of a model's training cases, in a file beside it, so that the model can be
-- shared without it. docs/validation.md has the layout.
local check = require "foschia.base.check"
local files = require "foschia.base.files"
local formats = require "foschia.exchange.formats"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local plain = require "foschia.base.plain"
local seen = require "foschia.pipeline.seen"

local seen_file = {}

local FORMAT, VERSION = "foschia-seen", 1
local MAX_BYTES = 1 << 30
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
  local line, hashes = files.read(path, MAX_BYTES):match "^([^\n]*)\n(.*)$"
  local header = native.json_decode(line or "") or {}
  if header.format == FORMAT and header.format_version ~= VERSION then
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
  return encode(
    { model = native.hash(text), seen = plain.without(record, "perceptual"), shared = shared },
    record.perceptual or "")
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
  local header, hashes = read(path)
  if header.model ~= saved.hash then
    return nil, sentence:format("the record beside the model is another model's, or the model was "
      .. "edited", files.printable(path))
  elseif not seen.is_whole(header.seen) then
    refuse_damaged(path)
  end
  if header.shared then
    header.seen.perceptual = read_shared(path, header.shared)
  else
    header.seen.perceptual = hashes ~= "" and hashes or nil
  end
  return header.seen
end

return seen_file
