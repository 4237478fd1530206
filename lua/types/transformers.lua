---@meta _
-- lua/binding/transformers.c

---@class foschia.native
local native = {}

---@param transformer foschia.Spec
---@return boolean needs_sites
---@return boolean makes_columns
function native.transformer_traits(transformer) end

---The transformer sees no classes.
---@param transformer foschia.Spec
---@param seed integer
---@param training foschia.Table
---@param sites string[] empty if they are unknown
---@param site_of_row integer[]
---@param clinical string[]
---@return table state
function native.fit_transformer(transformer, seed, training, sites, site_of_row, clinical) end

---May change `features` in place, so it must not be a table that threads share.
---@param transformer foschia.Spec
---@param state table
---@param features foschia.Table
---@param sites string[]
---@param site_of_row integer[]
---@param clinical string[]
---@return foschia.Table
function native.transform(transformer, state, features, sites, site_of_row, clinical) end
