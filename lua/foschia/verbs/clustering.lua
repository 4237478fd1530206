-- Fuzzy clusters of images, volumes and tables. Each of them is a point set, and those of a team
-- may collaborate.
local check = require "foschia.base.check"
local csv = require "foschia.base.csv"
local dataset = require "foschia.data.dataset"
local failures = require "foschia.data.failures"
local file_names = require "foschia.base.file_names"
local files = require "foschia.base.files"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local places = require "foschia.data.places"
local plain = require "foschia.base.plain"
local plugins = require "foschia.plugins.plugins"
local query = require "foschia.base.query"
local runs = require "foschia.run.run"
local series_of = require "foschia.data.series"
local shared = require "foschia.verbs.options"
local source = require "foschia.data.source"
local spelling = require "foschia.data.spelling"

local clustering = {}

---The points of an image are its pixels, with x varying fastest. Everything counts from 1.
---@class foschia.PointSet
---@field name string
---@field ids string[]? of a table's points
---@field features string[]
---@field points integer
---@field sweeps integer
---@field centres number[][] each cluster's, with a number for each feature
---@field package packed foschia.PackedSite
local PointSet = {}
PointSet.__index = PointSet

---@param point integer
---@param cluster integer
---@return number lower
---@return number upper the same for type-1
function PointSet:membership(point, cluster)
  if not (check.integer(1, self.points).accepts(point) and self.centres[cluster]) then
    check.refuse(nil, "%s has points from 1 to %d and clusters from 1 to %d", self.name,
      self.points, #self.centres)
  end
  local offset = ((cluster - 1) * self.points + point - 1) * string.packsize "f" + 1
  local lower = string.unpack("f", self.packed.lower, offset)
  return lower, (string.unpack("f", self.packed.upper, offset))
end

---The cluster in which the midpoint of the point's membership is highest.
---@param point integer
---@return integer
function PointSet:label(point)
  self:membership(point, 1)
  return self.packed.labels:byte(point)
end

---@param asked table
---@param packed foschia.PackedSite
---@param clusters integer
---@return foschia.PointSet
local function new_point_set(asked, packed, clusters)
  local features = asked.table and asked.table:names() or { "value" }
  local point_set = { name = asked.title, ids = asked.ids, features = features, packed = packed,
    points = packed.points, sweeps = packed.sweeps }
  point_set.centres = lists.map(lists.range(clusters), function(cluster)
    return lists.map(features, function(_, feature)
      return (string.unpack("d", packed.centres,
        ((cluster - 1) * #features + feature - 1) * string.packsize "d" + 1))
    end)
  end)
  return setmetatable(point_set, PointSet)
end

---A team is a case's sequences if it has several, and otherwise a series of slices.
---@param cases foschia.Cases
---@return table[] requests
local function teams_of_images(cases)
  failures.refuse_known(cases, "nothing was clustered")
  local sequences = cases.reading.sequences or {}
  if not sequences[2] then
    return lists.map(series_of(cases), function(rows)
      return plain.merged(source.of(cases, rows), { point_sets = lists.map(rows, function(row, case)
        return { title = cases.ids[row], name = places.of(cases, row), case = case, sequence = 1 }
      end) })
    end)
  end
  return lists.map(cases.ids, function(id, row)
    local point_sets = lists.map(sequences, function(sequence, position)
      return { title = id .. "_" .. sequence.name, name = places.of(cases, row), case = 1,
        sequence = position, other_features = true }
    end)
    return plain.merged(source.of(cases, { row }), { point_sets = point_sets })
  end)
end

---@param cases foschia.Cases
---@param features foschia.Table
local function require_numbers(cases, features)
  for column, name in ipairs(features:names()) do
    if features:categories(column) then
      check.fail("%s: the column '%s' holds categories, which have no distances. Say ignore=%s",
        cases.source, name, name)
    end
  end
  local gap = features:rows_with_gaps()[1]
  if gap then
    check.fail("%s: %s has a missing value, so it cannot be clustered. Fill it in, or leave out "
      .. "its row or its column", cases.source, places.of(cases, gap))
  end
end

---@param cases foschia.Cases
---@param options foschia.ClusterOptions
---@return table[]
local function team_of_table(cases, options)
  local features = dataset.features(cases)
  if options.views then
    return lists.map(options.views, function(names, position)
      local view = features:take(nil, names)
      require_numbers(cases, view)
      return { title = "view" .. position, table = view, ids = cases.ids, other_features = true }
    end)
  end
  require_numbers(cases, features)
  if not options.by_site then
    return { { title = cases.name, table = features, ids = cases.ids } }
  elseif not cases.sites then
    check.refuse("by_site", "fos.cluster: %s has no column 'site'", cases.source)
  elseif options.clusterer.plugin == "horizontal" then
    check.refuse("by_site", "fos.cluster: horizontal collaboration is about the same rows, and "
      .. "sites have different ones. Use fos.clusterer.vertical")
  end
  local numbers, names = spelling.number(cases.sites)
  local unsited = lists.positions(numbers)[#names + 1]
  if unsited then
    check.fail("%s: %s has no site. Fill it in", cases.source, places.of(cases, unsited))
  end
  local _, rows_at = query.grouped(lists.range(cases.count), numbers)
  return lists.map(names, function(name, number)
    local rows = rows_at[number]
    return { title = name, table = features:take(rows), ids = lists.pick(cases.ids, rows) }
  end)
end

---@param path string
---@param point_set foschia.PointSet of a table
local function write_memberships(path, point_set)
  local header = { "id", "cluster" }
  for cluster = 1, #point_set.centres do
    header[#header + 1], header[#header + 2] = "lower_" .. cluster, "upper_" .. cluster
  end
  local columns = lists.map(lists.join({ point_set.ids }, point_set.packed.columns),
    function(values) return { values = values, is_single = true } end)
  local draft = files.draft(path)
  draft:write(csv.row(header), "\n")
  draft:write(csv.lines(columns, point_set.points))
  draft:finish()
  point_set.packed.columns = nil
end

---@param run foschia.Run
---@param point_sets foschia.PointSet[]
local function write(run, point_sets)
  local centres = {}
  local names = file_names(query.column(point_sets, "name"))
  for position, point_set in ipairs(point_sets) do
    local file = "clusters/" .. names[position] .. (point_set.packed.extension or ".csv")
    if point_set.packed.file then
      run:write(file, point_set.packed.file)
    else
      write_memberships(run:place(file), point_set)
    end
    for cluster, centre in ipairs(point_set.centres) do
      for feature, name in ipairs(point_set.features) do
        centres[#centres + 1] = { point_set.name, cluster, name, centre[feature] }
      end
    end
  end
  run:write_table("centres", { "site", "cluster", "feature", "centre" }, centres)
end

---@type foschia.Validator
local VIEWS = {
  domain = "a list of lists of features",
  accepts = function(value)
    return type(value) == "table" and #value > 0 and #value == #lists.filter(value, function(view)
      return check.names.accepts(view) and #view > 0
    end)
  end,
}

---@class foschia.ClusterOptions
---@field data foschia.Dataset
---@field clusters integer? 3 by default
---@field clusterer foschia.Spec? fos.clusterer.cmeans() by default
---@field filters foschia.Spec[]? for images
---@field views string[][]? makes a point set of each of these lists of a table's features
---@field by_site boolean? makes a point set of each value of a table's column `site`
---@field out string|true|nil a folder for the files, or true for a run folder; otherwise none

---@param options foschia.ClusterOptions
---@param invocation foschia.Invocation?
---@return foschia.PointSet[] point_sets team after team
---@return string? folder
function clustering.cluster(options, invocation)
  options = shared.checked("cluster", options, { "data", "filters", "out" }, {
    clusters = check.integer(2, native.max_clusters),
    clusterer = check.made_by "clusterer",
    views = VIEWS,
    by_site = check.boolean,
  })
  options.clusterer = options.clusterer or plugins.configure("clusterer", "cmeans")
  local cases, clusters = dataset.open(options.data, { is_by_case = true }), options.clusters or 3
  local has_images, parts = dataset.has_images(cases), options.views or options.by_site
  if has_images and parts or not has_images and options.filters
    or options.views and options.by_site then
    check.refuse(nil, "fos.cluster: images take `filters`, and a table takes `views` or `by_site`")
  end
  local teams = has_images and teams_of_images(cases)
    or { { point_sets = team_of_table(cases, options) } }
  local run <close> = runs.open(options.out, "cluster", invocation)
  local point_sets = {}
  for _, team in ipairs(teams) do
    local results = native.cluster(plain.merged(team, { clusterer = options.clusterer,
      clusters = clusters, filters = options.filters, files = run.path ~= nil }))
    for position, packed in ipairs(results) do
      point_sets[#point_sets + 1] = new_point_set(team.point_sets[position], packed, clusters)
    end
  end
  if run.path then
    write(run, point_sets)
  end
  return point_sets, run.path
end

return clustering
