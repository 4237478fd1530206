---@meta foschia.native
-- The C binding in lua/binding/. Positions count from 1. Failures raise errors unless a function
-- says that it returns them.

---@class foschia.native
---@field version string
---@field processors integer
---@field max_threads integer
---@field max_classes integer
---@field max_categories integer
local native = {}

---A plugin with its parameters, as plain data.
---@class foschia.Spec
---@field kind string
---@field plugin string
---@field params table<string, any>

---@class foschia.Param
---@field name string
---@field summary string
---@field domain string
---@field default string?
---@field is_list boolean

---@class foschia.Plugin
---@field kind string
---@field name string
---@field summary string
---@field module string
---@field interface_version integer
---@field state_version integer
---@field params foschia.Param[]

---@class foschia.Size
---@field rules integer
---@field conditions integer
---@field features integer
---@field parameters integer

---NaN stands for undefined.
---@class foschia.Metrics
---@field accuracy number
---@field balanced_accuracy number
---@field macro_f1 number
---@field mcc number
---@field auc number
---@field sensitivity number
---@field specificity number
---@field uncovered number
---@field of_class { precision: number, recall: number, f1: number }[]

---@class foschia.Sheet
---@field rows fun(self: foschia.Sheet): integer
---@field names fun(self: foschia.Sheet): string[]
---@field line fun(self: foschia.Sheet, row: integer): integer
local Sheet = {}

---@param row integer
---@param column integer
---@return string text
---@return boolean is_missing
function Sheet:cell(row, column) end

---@class foschia.Table
---@field rows fun(self: foschia.Table): integer
---@field names fun(self: foschia.Table): string[]
---@field value fun(self: foschia.Table, row: integer, column: integer): number
---@field set_numbers fun(self: foschia.Table, column: integer, values: number[])
---@field picture_side fun(self: foschia.Table): integer? nothing if the rows have no pictures
---@field picture fun(self: foschia.Table, row: integer): string a byte for each pixel
---@field format_row fun(self: foschia.Table, row: integer): string CSV that reads back exactly
---@field row_hashes fun(self: foschia.Table): integer[]
---@field take fun(self: foschia.Table, rows: integer[]?, names: string[]?): foschia.Table
local Table = {}

---@param column integer
---@param sheet foschia.Sheet
---@param sheet_column integer
---@return string? problem
function Table:read_numbers(column, sheet, sheet_column) end

---@param column integer
---@param categories string[]
---@param codes integer[] one past the last category where the value is missing
function Table:set_categories(column, categories, codes) end

---@param column integer
---@return string[]? categories nil for a numeric column
function Table:categories(column) end

---@return integer[] rows those with a missing value
---@return integer known values in the whole table
function Table:rows_with_gaps() end

---@param training foschia.Table
---@param level number in standard deviations of `training`
---@param seed integer
---@return foschia.Table
function Table:with_noise(training, level, seed) end

---@param classes string[]
---@param labels integer[]
---@param groups integer[]
function Table:label(classes, labels, groups) end

---@class foschia.Scores
---@field tally fun(self: foschia.Scores, truth: foschia.Table): foschia.Metrics without the AUC
local Scores = {}

---@param truth foschia.Table
---@param positive integer?
---@return foschia.Metrics
---@return table<string, string> influence for each metric, packed doubles: how much it changes
---without each group of `truth`, in order of first appearance
function Scores:measure(truth, positive) end

---@param row integer
---@return integer winner 0 if the row is uncovered
---@return number ... each class's score
function Scores:row(row) end

---@class foschia.Model
---@field apply fun(self: foschia.Model, features: foschia.Table): foschia.Scores
---@field save fun(self: foschia.Model, classes: string[]): table
---@field describe fun(self: foschia.Model, classes: string[]): string
---@field size fun(self: foschia.Model): foschia.Size
---@field can_highlight fun(self: foschia.Model): boolean
local Model = {}

---Nothing for a model that has no arrays.
---@return integer? bytes
---@return boolean? needs_pretrained
function Model:arrays() end

---@param path string
function Model:write_arrays(path) end

---@param features foschia.Table
---@param part string?
---@return foschia.Scores
---@return string[] maps a byte for each pixel of each row's picture
function Model:highlight(features, part) end

---@class foschia.Host
---@class foschia.Store

---@param folder string for what does not fit in memory
---@return foschia.Store
function native.new_store(folder) end

---@param report fun(stage: string, done: integer, total: integer, note: string)
---@param pretrained string?
---@param arrays string?
---@param store foschia.Store?
---@return foschia.Host
function native.new_host(report, pretrained, arrays, store) end

---Lets this thread's large learners and models use so many threads.
---@param threads integer
function native.grant_threads(threads) end

---Raises an error unless the file is whole.
---@param path string
---@return string hash
function native.check_safetensors(path) end

---@param learner foschia.Spec
---@return boolean is_large
---@return string? pretrained
function native.learner_needs(learner) end

---@param learner foschia.Spec
---@param columns foschia.Table
---@param host foschia.Host?
function native.rehearse(learner, columns, host) end

---@param picture string
---@param map string
---@param side integer?
---@return string png
---@return integer? peak_x from 0; nothing if the map is all 0
---@return integer? peak_y
function native.overlay(picture, map, side) end

---@return foschia.Plugin[]
function native.plugins() end

---@return string[]
function native.kinds() end

---Checks a specification, and fills in its defaults.
---@param kind string
---@param spec table|string
---@return foschia.Spec?
---@return string problem
---@return string? parameter the one at fault
function native.resolve(kind, spec) end

---Checks a network's data and shapes, and fills in its layers' defaults.
---@param network table
---@return foschia.Network?
---@return string problem
function native.resolve_network(network) end

---The least seconds for a batch, on random weights and images of four classes: processor time on
---one thread, and elapsed time on more.
---@param network foschia.Network
---@param batch integer
---@param repeats integer
---@param threads integer
---@return number inference
---@return number training one step, with Adam's update
function native.time_network(network, batch, repeats, threads) end

---@param wanted string
---@param names string[]
---@return string
function native.nearest(wanted, names) end

---Wraps a function so that its caller's line is known even after a tail call.
---@generic F: function
---@param wrapped F
---@return F
function native.keep_caller(wrapped) end

---@param value any
---@param indented boolean?
---@return string
function native.json_encode(value, indented) end

---@param text string
---@return table?
---@return string problem
function native.json_decode(text) end

---@param path string
---@return foschia.Sheet
function native.read_sheet(path) end

---@param rows integer
---@param names string[]
---@return foschia.Table
function native.new_table(rows, names) end

---@param cohort foschia.Spec
---@return string[] classes
---@return integer[] patients
function native.cohort_cases(cohort) end

---@param extractor foschia.Spec
---@return boolean
function native.needs_region(extractor) end

---@param path string of a regular file
---@return boolean
function native.starts_as_image(path) end

---@class foschia.Duplicate
---@field first integer a case before `second`
---@field second integer
---@field correlation number
---@field mirrored boolean

---@class foschia.Extraction
---@field extractors foschia.Spec[]
---@field cohort foschia.Spec? or else `images` and `masks`
---@field images string[]?
---@field masks string[]?
---@field threads integer
---@field any_colour boolean?
---@field lookalikes boolean?
---@field report fun(case: integer, failure: string?, image_hash: string, region_hash: string)?

---@param extraction foschia.Extraction
---@return foschia.Table
---@return integer[]? lookalikes for each case, the first case of its group
---@return foschia.Duplicate[]? duplicates in order of `first`
function native.extract(extraction) end

---@param selector foschia.Spec
---@return boolean
function native.selector_learns(selector) end

---@param selector foschia.Spec
---@param training foschia.Table
---@param seed integer
---@return string[]
function native.select(selector, training, seed) end

---@param learner foschia.Spec
---@param training foschia.Table
---@param seed integer
---@param host foschia.Host? for a large learner
---@return foschia.Model[]
---@return integer chosen
---@return boolean is_front
---@return string? failure why a large learner stopped; the model is then its best so far
function native.fit(learner, training, seed, host) end

---@param learner foschia.Spec
---@param state table
---@param classes string[]
---@param host foschia.Host? for a large learner
---@return foschia.Model
function native.load_model(learner, state, classes, host) end

---Each worker calls `require(module)(shared, tables)` once, and what that returns for each task.
---@param module string
---@param shared string
---@param tables foschia.Table[]
---@param tasks string[]
---@param threads integer
---@param collect fun(task: integer, result: string) called in task order
function native.run_tasks(module, shared, tables, tasks, threads, collect) end

---@return number seconds
function native.now() end

---@param file file*
---@return boolean
function native.is_terminal(file) end

---@param file file*
---@return boolean? done
---@return string? problem
function native.sync_file(file) end

---@param bytes string
---@return string
function native.hash(bytes) end

---One form for every letter case and Unicode spelling of a text.
---@param text string
---@return string
function native.fold_case(text) end

---@param seed integer
---@param purpose string
---@param index integer
---@return integer
function native.derive_seed(seed, purpose, index) end

---@param list any[]
---@param seed integer
function native.shuffle(list, seed) end

---@param x number
---@return number
function native.log_gamma(x) end

---@param x number
---@return number
function native.erfc(x) end

return native
