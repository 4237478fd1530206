-- A case's reasons as an SVG picture: its image with the lesion's outline, and a bar for each
-- condition's membership. The pale part of a bar is the footprint of a type-2 set.
local html = require "foschia.base.html"
local words = require "foschia.explain.words"

local SIDE, MARGIN, LINE, BAR, CHARACTER = 360, 20, 22, 90, 7.6
local LEFT = SIDE + 2 * MARGIN

---@param reasons foschia.Reasons
---@param png string
---@return string svg
return function(reasons, png)
  local parts, y, width = {}, MARGIN + 14, 0
  ---@param x number
  ---@param class string
  ---@param text string
  local function write(x, class, text)
    parts[#parts + 1] = html.format('<text x="%s" y="%s" class="%s">%s</text>\n', x, y, class, text)
    width, y = math.max(width, x + #text * CHARACTER + MARGIN), y + LINE
  end
  ---@param share number
  ---@param class string
  local function bar(share, class)
    parts[#parts + 1] = html.format('<rect x="%s" y="%s" width="%s" height="12" class="%s"/>\n',
      LEFT, y - 11, ("%.1f"):format(BAR * share), class)
  end

  write(LEFT, "strong", ("Case %s: %s"):format(reasons.id, words.verdict(reasons)))
  for _, section in ipairs(words.sections(reasons)) do
    y = y + LINE / 2
    write(LEFT, "strong", section.heading)
    for _, rule in ipairs(section.rules) do
      write(LEFT, "quiet", words.rule(rule))
      for _, condition in ipairs(rule.conditions) do
        bar(1, "track")
        bar(condition.membership.upper, "upper")
        bar(condition.membership.lower, "lower")
        write(LEFT + BAR + 10, "", ("%s  %s is %s"):format(words.degree(condition.membership),
          condition.feature, condition.term))
      end
    end
  end
  y = math.max(y, SIDE + MARGIN) + LINE
  write(MARGIN, "", words.flip(reasons))
  write(MARGIN, "quiet", "For research, not for diagnosis.")
  return html.format([[
<svg xmlns="http://www.w3.org/2000/svg" width="%s" height="%s" font-family="sans-serif"
  font-size="13">
<style>.strong{font-weight:bold}.quiet{fill:#595959}.track{fill:#eee}.upper{fill:#a6cbe3}
.lower{fill:#0072b2}</style>
<rect width="100%%" height="100%%" fill="white"/>
<image x="%s" y="%s" width="%s" height="%s" href="%s"/>
%s</svg>
]], math.ceil(width), y, MARGIN, MARGIN, SIDE, SIDE, html.embedded_png(png), parts).source
end
