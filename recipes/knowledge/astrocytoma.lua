-- An ILLUSTRATION of a knowledge base, not validated, and not for diagnosis. Zarinbal et al. 2015
-- did not publish their rules. These follow common teaching, and every number is our own.
local fos = require "foschia"
local rule = fos.rule

return fos.knowledge {
  grades = { "I", "II", "III", "IV" },
  -- A term does not hold at its first number, and holds fully at its second.
  variables = {
    age = { adult = { 15, 30 }, older = { 35, 55 } },
    enhancement = { present = { 0.02, 0.15 } },
    cysts = { present = { 0.05, 0.25 } },
    ring = { present = { 0.4, 0.8 } },
    mass_effect = { marked = { 0.1, 0.25 } },
  },
  rules = {
    rule [[IF age is not adult AND enhancement is present AND cysts is present
           AND ring is not present THEN I]],
    rule "IF enhancement is not present AND age is not older THEN II",
    rule "IF enhancement is not present AND age is older THEN III",
    rule "IF enhancement is present AND cysts is not present THEN III",
    rule "IF enhancement is not present AND mass_effect is marked THEN III WITH 0.5",
    rule "IF enhancement is present AND cysts is present AND ring is present THEN IV",
    rule "IF enhancement is present AND cysts is present AND age is adult THEN IV",
  },
}
