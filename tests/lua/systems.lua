-- Fuzzy systems as other tools write them, for the specs of exchange files.
local lists = require "foschia.base.lists"
local support = require "support"

local systems = {}

-- Mixed shapes, OR, NOT and a weight.
systems.fis = [[
% An oedema's risk
[System]
Name='risk'
Type='mamdani'
Version=2.0
NumInputs=2
NumOutputs=1
NumRules=4
AndMethod='min'
OrMethod='max'
ImpMethod='min'
AggMethod='max'
DefuzzMethod='centroid'

[Input1]
Name='size'
Range=[0 10]
NumMFs=3
MF1='small':'gaussmf',[2 0]
MF2='medium':'gauss2mf',[1 4 2 5]
MF3='large':'trapmf',[5 9 10 11]

[Input2]
Name='shift'
Range=[0 10]
NumMFs=2
MF1='slight':'trimf',[-4 0 6]
MF2='marked':'trimf',[2 6 9]

[Output1]
Name='risk'
Range=[0 30]
NumMFs=3
MF1='low':'trimf',[0 5 14]
MF2='middling':'gaussmf',[3 15]
MF3='high':'trapmf',[18 24 30 40]

[Rules]
1 1, 1 (1) : 2
2 0, 2 (0.5) : 1
3 2, 3 (1) : 1
3 -2, 2 (0.8) : 1
]]

systems.type2 = [[
[System]
Name='blurred'
Type='sugeno'
Version=3.0
NumInputs=2
NumOutputs=1
NumRules=3
AndMethod='prod'
OrMethod='probor'
ImpMethod='prod'
AggMethod='sum'
DefuzzMethod='wtaver'
TypeReductionMethod='karnikmendel'

[Input1]
Name='size'
Range=[0 10]
NumMFs=2
MF1='small':'trimf',[-8 2 12],[0.5],[0.25 0.5]
MF2='large':'trapmf',[-2 6 8 18],[0.8],[0.5 0]

[Input2]
Name='shift'
Range=[0 10]
NumMFs=1
MF1='marked':'trimf',[-5 5 15],[0.8],[0.2]

[Output1]
Name='risk'
Range=[0 30]
NumMFs=3
MF1='low':'constant',[2]
MF2='rising':'linear',[1 -0.5 8]
MF3='high':'constant',[25]

[Rules]
1 0, 1 (1) : 1
2 0, 2 (0.5) : 1
2 1, 3 (1) : 1
]]

systems.fll = [[
Engine: risk # a locked input, and a line
InputVariable: size
  range: 2 8
  lock-range: true
  term: small Triangle 2 2 8
  term: large Ramp 2 8
InputVariable: shift
  range: 0 10
  term: marked Gaussian 10 4
OutputVariable: risk
  range: 0 30
  aggregation: none
  defuzzifier: WeightedAverage TakagiSugeno
  default: nan
  term: low Constant 2
  term: rising Linear 1 -0.5 8
RuleBlock: rules
  conjunction: AlgebraicProduct
  activation: General
  rule: if size is small then risk is low
  rule: if size is large and shift is marked then risk is rising with 0.5
]]

-- As the standard spells it.
systems.fcl = [[
(* The risk,
   in any letter case *)
FUNCTION_BLOCK risk
VAR_INPUT
  size : REAL; shift : REAL;
END_VAR
VAR_OUTPUT
  risk : REAL;
END_VAR
FUZZIFY size
  TERM small := (1, 1) (7, 0);
  TERM large := (3, 0) (9, 1);
END_FUZZIFY
FUZZIFY shift
  TERM marked := (0, 0) (4, 1)
    (6, 1) (12, 0); // on two lines
END_FUZZIFY
DEFUZZIFY risk
  TERM low := (0, 0) (5, 1) (20, 0);
  TERM high := trian 10 25 30;
  METHOD : CoG;
  DEFAULT := NC;
  RANGE := (0..30);
END_DEFUZZIFY
RULEBLOCK first
  AND : PROD;
  ACT : PROD;
  ACCU : BSUM;
  RULE 1 : IF Size IS Small THEN risk IS low;
  RULE 2 : IF (size IS large AND shift IS marked)
    THEN risk IS high WITH 0.9;
  RULE 3 : IF shift IS NOT marked THEN risk IS low WITH 0.7;
END_RULEBLOCK
END_FUNCTION_BLOCK
]]

systems.fml = [[
<?xml version="1.0" encoding="UTF-8"?>
<fuzzySystem xmlns="http://www.ieee1855.org" name="risk">
  <knowledgeBase>
    <fuzzyVariable name="size" domainleft="0" domainright="10" type="input">
      <fuzzyTerm name="small"><leftLinearShape param1="1" param2="7"/></fuzzyTerm>
      <fuzzyTerm name="large"><rightGaussianShape param1="8" param2="3"/></fuzzyTerm>
    </fuzzyVariable>
    <fuzzyVariable name="shift" domainleft="0" domainright="10">
      <fuzzyTerm name="marked"><triangularShape param1="-1" param2="6" param3="12"/></fuzzyTerm>
    </fuzzyVariable>
    <tskVariable name="risk" type="output" combination="WA">
      <tskTerm name="low" order="0"><tskValue>2</tskValue></tskTerm>
      <tskTerm name="rising" order="1">
        <tskValue>8</tskValue><tskValue>1</tskValue><tskValue>-0.5</tskValue>
      </tskTerm>
    </tskVariable>
  </knowledgeBase>
  <tskRuleBase name="rules" andMethod="MIN">
    <tskRule name="first">
      <antecedent><clause><variable>size</variable><term>small</term></clause></antecedent>
      <tskConsequent><tskThen>
        <tskClause><variable>risk</variable><term>low</term></tskClause>
      </tskThen></tskConsequent>
    </tskRule>
    <tskRule name="second" connector="and" weight="0.5">
      <antecedent>
        <clause><variable>size</variable><term>large</term></clause>
        <clause><variable>shift</variable><term>marked</term></clause>
      </antecedent>
      <tskConsequent><tskThen>
        <tskClause><variable>risk</variable><term>rising</term></tskClause>
      </tskThen></tskConsequent>
    </tskRule>
  </tskRuleBase>
</fuzzySystem>
]]

-- The formats that this installation can read.
systems.formats = { "fis", "fll", "fcl", pcall(require, "lxp") and "fml" or nil }

systems.has_fuzzylite = os.execute "command -v fuzzylite >/dev/null"

-- Its answer for each row of inputs, or false where it has none.
function systems.run_fuzzylite(path, rows)
  local inputs = support.file("inputs.fld", table.concat(rows, "\n") .. "\n")
  local pipe <close> = assert(io.popen(("fuzzylite -i %s -of fld -d %s -decimals 9 -dheader false "
    .. "-dinputs false 2>&1"):format(path, inputs)))
  local out = pipe:read "a"
  local answers = lists.map(lists.matches(out, "%S+"), function(word)
    return tonumber(word) or false
  end)
  assert(#answers == #rows, out)
  return answers
end

-- A text with the first of each pair of texts replaced by the second.
function systems.edited(text, old, new, ...)
  if not old then
    return text
  end
  local first, last = text:find(old, 1, true)
  assert(first, old)
  return systems.edited(text:sub(1, first - 1) .. new .. text:sub(last + 1), ...)
end

return systems
