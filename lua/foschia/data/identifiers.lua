-- Telling an identifier from a feature, by a column's name or by its values.
local lists = require "foschia.base.lists"

local identifiers = {}

---Two letters rule most names out, and a table may have many thousands.
---@param words string[]
---@return table<string, string[]> words by their first two letters
local function by_start(words)
  local found = {}
  for _, word in ipairs(words) do
    found[word:sub(1, 2)] = lists.join(found[word:sub(1, 2)], { word })
  end
  return found
end

local NONE = {}
local PERSON = by_start {
  "patient", "patients", "pat", "pt", "subject", "subj", "sub", "participant", "person", "case",
  "pid", "mrn", "ptid",
}
local RECORD = by_start {
  "index", "idx", "row", "record", "sample", "scan", "study", "series", "accession", "file",
  "image", "slice", "lesion", "exam",
}
local SERIAL = lists.positions {
  "id", "ids", "uid", "uuid", "identifier", "ident", "idx", "index", "no", "nr", "num", "number",
  "code", "name", "key", "label", "ref", "reference", "pseudonym", "hash",
}
local CLASS = lists.positions {
  "class", "grade", "diagnosis", "histology", "subtype", "outcome", "response",
}
local SITES = by_start {
  "site", "center", "centre", "hospital", "institution", "scanner", "batch",
}

---Fewer rows, or fewer repeats, are no evidence that numbers are identifiers. Nor is an order in
---which the class changes hardly more often than there are classes.
local FEWEST_ROWS, SPARE_CHANGES = 20, 5

---"PatientID" and "patient_id" both give "patient" and "id".
---@param name string
---@return string[]
function identifiers.words_of(name)
  return lists.matches(name:gsub("(%l)(%u)", "%1 %2"):lower(), "%a+")
end

---Only for an example in a message.
---@param names string[] of a table's columns
---@return string name the first that sounds like a class, or else the last
function identifiers.likeliest_class(names)
  return lists.filter(names, function(name)
    return lists.find(identifiers.words_of(name), function(word) return CLASS[word] end)
  end)[1] or names[#names]
end

---@param text string
---@return table<string, integer> words its own, to look up
function identifiers.word_set(text)
  return lists.positions(identifiers.words_of(text))
end

---Whether the name is one of `nouns`, alone or followed by a word such as "id".
---@param name string
---@param nouns table<string, string[]>
---@return boolean
local function numbers_a(name, nouns)
  local first, second = name:match "^%A*(%a)%A*(%a)"
  for _, noun in ipairs(first and nouns[(first .. second):lower()] or NONE) do
    local letters = name:lower():gsub("%A+", "")
    local rest = letters:sub(1, #noun) == noun and letters:sub(#noun + 1)
    if rest == "" and not name:find "%d" or SERIAL[rest] then
      return true
    end
  end
  return false
end

---@param name string
---@return boolean
function identifiers.names_a_person(name)
  return numbers_a(name, PERSON)
end

---@param name string
---@return boolean
function identifiers.names_a_record(name)
  local lower = name:lower()
  local words = lower:find("id", 1, true) and identifiers.words_of(name) or NONE
  local last = words[#words]
  -- Radiomics has a feature called Id, the inverse difference.
  return name == "" or lower:find "^unnamed: %d" ~= nil or numbers_a(name, RECORD)
    or (last == "id" or last == "uid" or last == "identifier") and words[#words - 1] ~= "glcm"
end

---As "siteA" and "center_01" do.
---@param name string
---@return boolean
function identifiers.names_a_site(name)
  local lower = name:lower()
  for _, word in ipairs(SITES[lower:sub(1, 2)] or NONE) do
    local rest = lower:sub(1, #word) == word and lower:sub(#word + 1)
    if rest and (rest:find "^[%s_%-]?%w?%d?$" or rest:find "^[%s_%-]%a+$") then
      return true
    end
  end
  return false
end

---As "P01" and "sub-01" do, and "0042" does not.
---@param name string
---@return boolean
function identifiers.numbers_a_patient(name)
  local before = name:match "^(%a[%a%s_%-]*)%d"
  return before ~= nil and (before:find "^[pP][_%-]?$" ~= nil or identifiers.names_a_person(before))
end

---Whether a column's numbers count the rows, perhaps shuffled, or number patients: they repeat,
---each within one class, yet their order says nothing of the class.
---@param features foschia.Table
---@param column integer
---@param class_of (fun(row: integer): string)? nil if the rows have no classes
---@return boolean
function identifiers.numbers_cases(features, column, class_of)
  local rows, class_at, values = features:rows(), {}, {}
  for row = 1, rows do
    local value = features:value(row, column)
    local class = class_at[value]
    if value ~= value // 1 or class and not (class_of and class == class_of(row)) then
      return false
    elseif not class then
      class_at[value], values[#values + 1] = class_of and class_of(row) or "", value
    end
  end
  table.sort(values)
  if #values == rows then
    return rows >= FEWEST_ROWS and values[rows] - values[1] < 2 * rows
  end
  local changes = 0
  for position = 2, #values do
    changes = changes + (class_at[values[position]] ~= class_at[values[position - 1]] and 1 or 0)
  end
  local classes = lists.distinct(lists.pick(class_at, values))
  return rows - #values >= FEWEST_ROWS and changes >= #classes + SPARE_CHANGES
end

return identifiers
