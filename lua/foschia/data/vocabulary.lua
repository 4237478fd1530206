-- What some values stand for, as far as their words tell: parts of the body, classes, hospitals,
-- or the lack of an answer.
local identifiers = require "foschia.data.identifiers"
local lists = require "foschia.base.lists"

local vocabulary = {}

local words_of = identifiers.words_of

---@class foschia.Glossary
---@field words table<string, integer> that count only whole
---@field roots string[] that count within any word

---@param words string
---@param roots string
---@return foschia.Glossary
local function glossary(words, roots)
  return { words = identifiers.word_set(words), roots = words_of(roots) }
end

local BODY = glossary([[lobe left right midline bilateral deep skull cord spine spinal pons brain
  stem sella falx cpa csf head neck lung liver bone skin breast colon rectum kidney tongue oral arm
  leg thigh trunk chest upper lower optic basal fossa axial cortex]],
  [[frontal fronto tempor pariet occipit insula cerebell cerebr brainstem thalam ventric callos
  sellar pituitar pineal convex sagittal sphenoid tentori hemispher gangli multifocal olfactor
  petro cliv medull pontine cortical cervical thorac lumbar pharyn laryn glott tonsil abdom pelvi
  extremit periton]])

local CLASSES = glossary([[yes no not non true false y n pos neg hgg lgg gbm gb pcnsl met mets hg lg
  idh mgmt atrx tert egfr braf ki wt mut who g i ii iii iv high low mid ill well sick case cases
  patient patients hc nc cn ad mci ms rn psp pd sd pr cr dead alive long short good bad poor mild
  severe early late small large big other others none type stage group label left right male female
  mass cyst present absent with without stable intact gain loss astro oligo mening pit]],
  [[oma tumor tumour cancer lesion benign malign normal health control disease positive negative
  grade class mutant mutat wild methyl codel delet amplif metasta pituitar gliob recur relaps
  progress respon necros surviv enhanc primary typical anaplast invasi aggress stroke infarct
  abscess sclero dement alzheim edema hemorrh haemorrh cystic solid]])

local PLACES = glossary([[site center centre centro ospedale hopital chu univ uni ge mgh bwh ucsf
  ucla ucsd upenn penn nyu mda mdacc msk mskcc nih ucl umc lumc usz ukb cbica tcia mayo duke yale
  emory pisa rome roma milan milano turin paris lyon bern basel zurich geneva oslo leeds london
  oxford berlin munich vienna madrid boston houston chicago toronto seoul tokyo beijing shanghai
  sydney delhi york internal external oklahoma tacoma thomas hosp]],
  [[hospital clinic klinik institut universit infirmary scanner siemens philips toshiba cohort
  stanford harvard hopkins anderson erasmus charit karolinska heidelberg amsterdam cambridge]])

---Without their punctuation. "None" is left out, as it is often an answer.
local UNKNOWN = identifiers.word_set [[unknown unk unkn missing na nd nk unavailable notavailable
  notapplicable notreported notknown notdone nottested untested notassessed notevaluated
  notdetermined notspecified notperformed notrecorded nodata noinfo noinformation undetermined
  indeterminate unspecified undefined unlabelled unlabeled pending tbd]]

---@param name string
---@param known foschia.Glossary
---@return boolean
local function mentions(name, known)
  local words = words_of(name)
  local letters = table.concat(words, " ")
  return (lists.find(words, function(word) return known.words[word] end)
    or lists.find(known.roots, function(root) return letters:find(root, 1, true) end)) ~= nil
end

---ICD-O's topography: "C71.1", or one of the nervous system's without its point. A hospital may
---well be "C01".
---@param name string
---@return boolean
local function is_topography(name)
  return (name:find "^[Cc]%d%d[.,]%d%f[%D]" or name:find "^[Cc]7[0125]%d?%f[%W]") ~= nil
end

---@param name string
---@return string? lobe "f" for "FL", "LFL" or "right FL", and likewise "t", "p" and "o"
local function lobe_of(name)
  return name:lower():match "%f[%w][lr]?([ftpo])l%f[%W]"
end

---Whether most values of a column name a part of the body, and none a hospital.
---@param cells string[]
---@return boolean
function vocabulary.are_in_the_body(cells)
  local names = lists.names_in(cells)
  -- Without a second lobe, "FL" may be Florida.
  local has_lobes = lists.distinct(lists.map(lists.filter(names, lobe_of), lobe_of))[2]
  return 2 * #lists.filter(names, function(name)
    return (mentions(name, BODY) or is_topography(name) or has_lobes and lobe_of(name))
      and not mentions(name, PLACES)
  end) >= math.max(#names, 1)
end

---Whether folders may be taken for classes without the user's word. Nothing tells every hospital
---from every diagnosis, so it takes a word that classes are known to have. Folders of loose images
---are nearly always classes, so there it is enough that they are no proper names.
---@param names string[] distinct
---@param hold_patients boolean
---@return boolean
function vocabulary.are_classes(names, hold_patients)
  ---@param holds fun(name: string): any
  ---@return integer
  local function count(holds) return #lists.filter(names, holds) end
  local known = count(function(name) return mentions(name, CLASSES) end)
  local places = count(function(name)
    return mentions(name, PLACES) or identifiers.names_a_site(name) or name:find "^[%d.]+T$"
  end)
  if 2 * places >= #names or places > known then
    return false
  end
  return 2 * known >= #names or known > 1 or count(function(name)
    return name:find "^%a?[%s_%-]?%d?$" or mentions(name, BODY)
      or not hold_patients and not name:find "^[%u\xc3]"
  end) == #names
end

---@param classes string[] distinct
---@return string[] those that seem to say that the class is not known
function vocabulary.unknowns(classes)
  local has_plus = lists.find(classes, function(name) return name:find "^%++$" end)
  return lists.filter(classes, function(name)
    local is_dashes = name:gsub("\u{2013}", "-"):gsub("\u{2014}", "-"):find "^[%-.?/*_]+$"
    return UNKNOWN[table.concat(words_of(name))] and not name:find "%d"
      or name:find "^#%u+[/%d]*[!?]$" -- a spreadsheet's error
      or is_dashes and not has_plus or name:find "^%-?999+$" or name == "-99"
  end)
end

return vocabulary
