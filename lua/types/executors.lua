---@meta _
-- lua/binding/executors.c

---@class foschia.native
local native = {}

---One that is collected without being closed ends the whole job with an error.
---@class foschia.Session
local Session = {}

---@param rank integer
---@param message string
function Session:send(rank, message) end

---@param pause number? seconds to sleep first, below 1
---@return string? message nil if none has arrived
---@return integer sender
function Session:receive(pause) end

---Waits for the other ranks to close theirs.
function Session:close() end

---@param executor foschia.Spec
---@return foschia.Session
---@return integer rank from 0
---@return integer ranks
function native.open_session(executor) end
