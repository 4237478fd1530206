-- Results on standard output, and progress and messages on standard error.
local alignment = require "foschia.base.alignment"
local check = require "foschia.base.check"
local files = require "foschia.base.files"
local native = require "foschia.native"
local words = require "foschia.base.words"

---@class foschia.Terminal
---@field is_brief boolean? progress leaves little, as before a study
local terminal = {}

local SECONDS_WORTH_A_LINE, SECONDS_A_REDRAW, SECONDS_A_LOG_LINE = 0.2, 0.1, 2
local FEWEST_COLUMNS, MOST_COLUMNS = 72, 100
local SECONDS_TO_LOG, PATIENCE = 10,
  5 -- each line in a brief log makes the next wait so much longer

local page_started = native.now()

---A full disk must not pass for success.
---@param ... string|foschia.Writer
function terminal.print(...)
  local done, problem = files.put(io.stdout, ...)
  if done then
    done, problem = io.stdout:flush()
  end
  if not done then
    check.fail("cannot write to standard output: %s", problem)
  end
end

---A log keeps each message on its own line, where a search finds it whole.
---@param text string
---@param file file*? that it is for; standard error by default
---@return string
function terminal.fitted(text, file)
  file = file or io.stderr
  return native.is_terminal(file) and alignment.message(text, terminal.columns(file)) or text
end

---@param text string
function terminal.say(text)
  text = terminal.fitted(text)
  native.count_lines(1 + select(2, text:gsub("\n", "")))
  io.stderr:write(text, "\n")
end

---What was said so far belongs to results that have been shown.
function terminal.turn_page()
  page_started = native.now()
  native.count_lines(-native.count_lines(0))
end

---@param file file*
---@return integer columns to write in
function terminal.columns(file)
  local _, columns = native.is_terminal(file)
  return math.min(math.max(columns or MOST_COLUMNS, FEWEST_COLUMNS), MOST_COLUMNS)
end

---Replaces the line that a screen's cursor is on.
---@param line string
function terminal.redraw(line)
  io.stderr:write("\r\27[K", alignment.shortened(line, terminal.columns(io.stderr) - 1))
end

---Takes a line of progress off a screen.
function terminal.clear()
  if native.is_terminal(io.stderr) then
    terminal.redraw ""
  end
end

---Puts progress into words: often for a screen, and ever more rarely for a log. Work that ends at
---once says nothing.
---@param label string
---@param total integer
---@param show fun(line: string, is_done: boolean)
---@return foschia.Advance
local function meter(label, total, show)
  local is_screen, started = native.is_terminal(io.stderr), native.now()
  local shown = started
  return function(done, note, new_total)
    total, note = new_total or total, note and note ~= "" and "; " .. note or ""
    local now = native.now()
    local pause = is_screen and SECONDS_A_REDRAW or SECONDS_A_LOG_LINE + (now - started) / 10
    local state
    if done == total and (shown > started or now - started > SECONDS_WORTH_A_LINE) then
      state = (" in %.1f s"):format(now - started)
    elseif done > 0 and done < total and now - shown > pause then
      state = (", %s left"):format(words.duration((now - started) / done * (total - done)))
    end
    if state then
      shown = now
      show(words.one_line(("%s: %d of %d%s%s"):format(label, done, total, state, note)),
        done == total)
    end
  end
end

---Progress that leaves nothing on a screen, and only a few lines in a log.
---@param label string
---@param total integer
---@return foschia.Advance
function terminal.start_briefly(label, total)
  local is_screen = native.is_terminal(io.stderr)
  return meter(label, total, function(line, is_done)
    if is_screen then
      terminal.redraw(is_done and "" or line)
    elseif not is_done
      and native.now() - page_started > SECONDS_TO_LOG * PATIENCE ^ native.count_lines(0) then
      terminal.say(alignment.shortened(line, MOST_COLUMNS))
    end
  end)
end

---A screen gets one line that is redrawn, and a log gets a line each time.
---@param label string
---@param total integer
---@return foschia.Advance
function terminal.start(label, total)
  if terminal.is_brief then
    return terminal.start_briefly(label, total)
  end
  return meter(label, total, function(line, is_done)
    if native.is_terminal(io.stderr) and not is_done then
      terminal.redraw(line)
    else
      terminal.clear()
      terminal.say(line)
    end
  end)
end

return terminal
