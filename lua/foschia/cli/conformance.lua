-- `foschia check`: holds plugins to the promises of their kinds, and reports in TAP. The module is
-- only ever loaded in a child process, one for each promise, so it cannot take the report down.
local arguments = require "foschia.cli.arguments"
local check = require "foschia.base.check"
local files = require "foschia.base.files"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local network = require "foschia.plugins.network"
local plugins = require "foschia.plugins.plugins"
local scripts = require "foschia.plugins.scripts"
local stages = require "foschia.report.stages"
local terminal = require "foschia.cli.terminal"

local conformance = {}

---@class foschia.Inquiry
---@field seconds integer for one promise
---@field strict boolean? aims count as promises
---@field samples string[]
---@field module string? to load first
---@field count integer of results so far
---@field failures integer

---@param inquiry foschia.Inquiry
---@param ruling foschia.Ruling
---@param text string
---@param reason string
---@param is_aim boolean?
local function report(inquiry, ruling, text, reason, is_aim)
  local is_ok = ruling == "kept" or ruling == "excused"
  local is_forgiven = not is_ok and is_aim and not inquiry.strict
  inquiry.count = inquiry.count + 1
  inquiry.failures = inquiry.failures + ((is_ok or is_forgiven) and 0 or 1)
  reason = files.printable(reason):gsub("\n", "\n#   ")
  local directive = ""
  if ruling == "excused" then
    directive = " # SKIP " .. reason
  elseif is_forgiven then
    directive = " # TODO only an aim"
  end
  terminal.print(("%s %d - %s%s\n%s"):format(is_ok and "ok" or "not ok", inquiry.count,
    text:gsub("[#\n]", "_"), directive, is_ok and "" or "#   " .. reason .. "\n"))
end

---@param inquiry foschia.Inquiry
---@param action fun(): any
---@return foschia.Ruling
---@return any result what the action returned, or else the reason
local function isolated(inquiry, action)
  local ruling, text = native.isolate(inquiry.seconds, function()
    if inquiry.module then
      native.add_module(inquiry.module)
      plugins.all = native.plugins()
    end
    return native.json_encode { result = action() }
  end)
  return ruling, ruling == "kept" and native.json_decode(text).result or text
end

---For required parameters of these types, values that suit the suites' tables and pictures.
local EXAMPLES = {
  names = function() return { "x0" } end,
  network = function(kind)
    local layer = plugins.constructors "layer"
    if kind == "segmenter" then
      return network.constructors.new { size = 16, layer.convolution { channels = 16, kernel = 1 },
        layer.batch_norm(), layer.convolution { channels = 2, kernel = 1 },
        layer.cross_entropy_dice() }
    end
    return network.constructors.new { size = 8, layer.dense() }
  end,
}

---@param plugin foschia.Plugin
---@param given table<string, string> as typed
---@return table params
local function chosen_params(plugin, given)
  local params = {}
  for _, param in ipairs(plugin.params) do
    params[param.name] = not param.default and EXAMPLES[param.type]
      and EXAMPLES[param.type](plugin.kind) or nil
  end
  for name, text in pairs(given) do
    local param = lists.find(plugin.params, function(each) return each.name == name end)
    if param and param.type == "text" then
      params[name] = text
    elseif text:find "^[[{]" then
      params[name] = native.json_decode(text)
    else
      params[name] = arguments.value_for(param, text)
    end
  end
  return params
end

---Kinds that are plain formulas, so that no number among their parameters makes a check slow.
local FORMULAS = lists.positions { "fitness", "inference", "perturbation", "reducer", "set" }

---The other values of a parameter that has only a few, or the ends of a formula's range.
---@param plugin foschia.Plugin
---@param param foschia.Param
---@return any[]
local function alternatives(plugin, param)
  ---@type any[]
  local values = {}
  if param.type == "choice" then
    values = param.choices
  elseif param.type == "boolean" then
    values = { true, false }
  elseif FORMULAS[plugin.kind] and (param.type == "integer" or param.type == "number") then
    for _, bound in ipairs { param.least, param.most } do
      values[#values + 1] = math.abs(bound) < 2 ^ 31 and (math.tointeger(bound) or bound) or nil
    end
  elseif param.kind == plugin.kind then
    values = lists.map(plugins.named(plugin.kind), function(member) return member.name end)
  end
  return lists.filter(values, function(value) return native.json_encode(value) ~= param.default end)
end

---@class foschia.Variant
---@field label string
---@field spec foschia.Spec

---The plugin as asked for, and with each alternative that it accepts.
---@param plugin foschia.Plugin
---@param given table<string, string>
---@return foschia.Variant[]
local function variants_of(plugin, given)
  local usual = plugins.configure(plugin.kind, plugin.name, chosen_params(plugin, given))
  local variants = { { label = "", spec = usual } }
  -- A script is written for one setting of its plugin's switches.
  for _, param in ipairs(plugin.roles.script and {} or plugin.params) do
    for _, value in ipairs(given[param.name] and {} or alternatives(plugin, param)) do
      local params = chosen_params(plugin, given)
      params[param.name] = value
      local is_accepted, spec = pcall(plugins.configure, plugin.kind, plugin.name, params)
      variants[#variants + 1] = is_accepted
        and { label = ("with %s=%s, "):format(param.name, value), spec = spec } or nil
    end
  end
  return variants
end

---The kind of plugin that each role serves, and the type of its parameter.
local ROLES = { label = { "extractor", "integer" }, volume = { "extractor", "boolean" },
  hints = { "segmenter", "boolean" }, adapt = { "transformer", "boolean" } }

---Faults that would otherwise pass in silence.
---@param plugin foschia.Plugin
---@param variants foschia.Variant[]
local function check_declarations(plugin, variants)
  for _, variant in ipairs(variants) do
    local spec = variant.spec
    stages.text(spec, plugin, { units = "patients", classes = 2 })
    if native.json_encode(plugins.configure(spec.kind, spec.plugin, spec.params))
      ~= native.json_encode(spec) then
      check.fail "its companion changes parameters that it has expanded already"
    end
  end
  for role, name in pairs(plugin.roles) do
    local param = lists.find(plugin.params, function(each) return each.name == name end) or {}
    local wanted = ROLES[role]
    if wanted and (plugin.kind ~= wanted[1] or param.type ~= wanted[2]) then
      check.fail("%s has the role %s, which needs the kind %s and the type %s", name, role,
        table.unpack(wanted))
    end
  end
end

---@param inquiry foschia.Inquiry
---@param variants foschia.Variant[]
---@param promise integer
---@return foschia.Ruling
---@return string reason
local function hold(inquiry, variants, promise)
  local ruling, reason = isolated(inquiry, function()
    for _, variant in ipairs(variants) do
      native.hold(variant.spec.kind, variant.spec, promise, inquiry.samples)
    end
  end)
  if #variants == 1 then
    return ruling, (ruling == "excused" and "" or variants[1].label) .. reason
  elseif ruling == "kept" or ruling == "hung" then
    return ruling, reason
  end
  -- One of them ended the process. Alone, each shows whether it was at fault.
  local alone = "excused"
  for _, variant in ipairs(variants) do
    local own, cause = hold(inquiry, { variant }, promise)
    if own ~= "kept" and own ~= "excused" then
      return own, cause
    end
    alone = own == "kept" and own or alone
  end
  return ruling == "excused" and alone or ruling, reason
end

---@param inquiry foschia.Inquiry
---@param plugin foschia.Plugin
---@param given table<string, string>
local function check_plugin(inquiry, plugin, given)
  local name = ("%s.%s "):format(plugin.kind, plugin.name)
  local absence = plugin.summary:match "%((not built: .*)%)$"
  if absence then
    report(inquiry, "excused", name .. "takes its parameters", absence)
    return
  end
  local ruling, variants = isolated(inquiry, function() return variants_of(plugin, given) end)
  if ruling ~= "kept" then
    local lacks = variants:match "%s([%w_]+) is required"
    local is_bundled = files.folder_of(plugin.module) == native.places.plugins
    report(inquiry, lacks and is_bundled and "excused" or ruling, name .. "takes its parameters",
      lacks and ("give it %s=VALUE"):format(lacks) or variants)
    return
  end
  report(inquiry, ruling, name .. "takes its parameters", "")
  local has_hung = false
  for position, promise in ipairs(native.promises(plugin.kind)) do
    local held, reason = "excused", "it has hung once already"
    if not has_hung then
      held, reason = hold(inquiry, variants, position)
    end
    has_hung = has_hung or held == "hung"
    -- A crash or a hang is never a matter of quality.
    report(inquiry, held, name .. promise.text, reason, promise.is_aim and held == "broken")
  end
  local fits, reason = isolated(inquiry, function() check_declarations(plugin, variants) end)
  report(inquiry, fits, name .. "has methods, roles and a companion that fit it", reason)
end

---@param inquiry foschia.Inquiry
---@param path string
---@param given table<string, string>
---@return foschia.Plugin[]
local function plugins_of_file(inquiry, path, given)
  local is_script = path:find "%.lua$"
  inquiry.module = not is_script and files.absolute(path) or nil
  given.file = is_script and path or given.file
  local ruling, found = isolated(inquiry, function()
    if is_script then
      local kind = native.describe_script(path, scripts.read(path)) or check.fail("it returns no "
        .. "fitness ({ score }), set ({ membership }) or extractor ({ features, extract })")
      return { plugins.find(kind, "lua") }
    end
    local own = lists.filter(plugins.all, function(each) return each.module == inquiry.module end)
    return own[1] and own or check.fail "it holds no plugin"
  end)
  report(inquiry, ruling, files.printable(path) .. " loads", ruling == "kept" and "" or found)
  return ruling == "kept" and found or {}
end

---@param target string a file, or the name of a plugin or of a kind
---@param given table<string, string> parameters, as typed
---@param options { seconds: integer, strict: boolean?, samples: string[] }
---@return integer failures
---@return integer count
function conformance.run(target, given, options)
  local inquiry = { seconds = options.seconds, strict = options.strict, samples = options.samples,
    count = 0, failures = 0 }
  -- `foschia new` makes NAME/NAME.so, or NAME/NAME.lua.
  for _, suffix in ipairs(files.mode(target) == "directory" and { ".so", ".lua" } or {}) do
    local inside = ("%s/%s%s"):format(target:gsub("/+$", ""), files.stem(files.absolute(target)),
      suffix)
    target = files.mode(inside) and inside or target
  end
  local found = files.mode(target) == "file" and plugins_of_file(inquiry, target, given)
    or plugins.named(target)
  if inquiry.count == 0 and #found == 0 then
    plugins.refuse_empty_kind(target)
    check.fail("'%s' is not a module, a Lua file, a plugin or a kind of plugin. %s", target,
      target:find "[/.]" and "Has `make` built it?" or "`foschia plugins` lists the plugins")
  end
  for _, plugin in ipairs(found) do
    check_plugin(inquiry, plugin, given)
  end
  terminal.print(("1..%d\n"):format(inquiry.count))
  return inquiry.failures, inquiry.count
end

return conformance
