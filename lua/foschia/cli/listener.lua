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
local SECONDS_TO_LOG, PATIENCE = 10, 5 -- each line in a log makes the next wait so much longer

local held, started = {}, native.now()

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
  held, started = {}, native.now()
end

---@param text string
function listener.say(text)
  local lines = alignment.wrapped(words.one_line(text), terminal.columns(io.stderr), "  ")
  if #lines > MOST_OF_A_MESSAGE or native.count_lines(0) + #lines > MOST_LINES then
    return listener.warn(text)
  end
  native.count_lines(#lines)
  terminal.clear()
  terminal.say(table.concat(lines, "\n"))
end

---@param label string
---@param total integer
---@return foschia.Advance
function listener.start(label, total)
  local is_screen = native.is_terminal(io.stderr)
  return terminal.meter(label, total, function(line, is_done)
    if is_screen then
      terminal.redraw(is_done and "" or line)
    elseif not is_done
      and native.now() - started > SECONDS_TO_LOG * PATIENCE ^ native.count_lines(0) then
      listener.say(alignment.shortened(line, terminal.columns(io.stderr)))
    end
  end)
end

return listener
