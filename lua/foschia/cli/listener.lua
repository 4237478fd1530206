-- What a study says while it works, so that all of it and the results fit on one screen. Progress
-- leaves nothing on a terminal, and only a few lines in a log. Warnings wait for the results.
local alignment = require "foschia.base.alignment"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local terminal = require "foschia.cli.terminal"
local words = require "foschia.base.words"

---@class foschia.StudyListener: foschia.Listener
local listener = {}

local MOST_LINES, MOST_OF_A_MESSAGE = 8, 4

local held = {}

---@param text string
function listener.warn(text)
  held[#held + 1] = text
end

---@return string[]
function listener.held()
  return lists.distinct(held)
end

---Starts anew, as for another study.
function listener.reset()
  held = {}
end

---@param text string
function listener.say(text)
  local lines = alignment.wrapped(words.one_line(text), terminal.columns(io.stderr), "  ")
  if #lines > MOST_OF_A_MESSAGE or native.count_lines(0) + #lines > MOST_LINES then
    listener.warn(text)
    return
  end
  terminal.clear()
  terminal.say(table.concat(lines, "\n"))
end

listener.start = terminal.start_briefly

return listener
