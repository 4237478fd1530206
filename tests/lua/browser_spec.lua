-- A report in headless Chromium, on local files. A page of ours frames it at a phone's width and at
-- a desktop's, and writes down what it measures there.
local native = require "foschia.native"
local reports = require "reports"
local support = require "support"

local PROBE = [[
<!doctype html><meta charset="utf-8"><body>
<iframe src="report.html" width="360" height="800"></iframe>
<iframe src="report.html" width="1280" height="800"></iframe>
<script>
function measure(frame) {
  const page = frame.contentDocument, all = (query) => [...page.querySelectorAll(query)];
  all("details").forEach((details) => { details.open = true; });
  const ids = all("[id]").map((element) => element.id);
  const box = (element) => element.getBoundingClientRect();
  const isCut = (text) => {
    const own = box(text), whole = box(text.closest("svg"));
    return own.left < whole.left - 1 || own.right > whole.right + 1
      || own.bottom > whole.bottom + 1;
  };
  return {
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    answer_top: box(page.querySelector("h1")).top,
    panels: all("svg").length,
    narrowest_panel: Math.min(...all("svg").map((svg) => box(svg).width)),
    cut_labels: all("svg text").filter(isCut).map((text) => text.textContent).join("|"),
    unnamed: all("svg:not([aria-label]), table:not([aria-labelledby]), th:not([scope])").length,
    repeated_ids: ids.length - new Set(ids).size,
    dead_links: all("a, use")
      .map((link) => link.getAttribute("href") || link.getAttribute("xlink:href"))
      .filter((target) => !page.getElementById(target.slice(1))).length,
    intruders: all("script, img, [onload]").length,
    loaded: frame.contentWindow.performance.getEntriesByType("resource").length,
    text: page.body.textContent,
  };
}
onload = () => {
  const found = [...document.querySelectorAll("iframe")].map(measure);
  document.body.textContent = "FOUND" + encodeURIComponent(JSON.stringify(found));
};
</script>
]]

local function has(program)
  return os.execute(("command -v %s >/dev/null"):format(program))
end

describe("a report in a browser", function()
  local test = has "chromium" and has "gnuplot" and it or pending

  test("fits a phone and a desktop, loads nothing, and shows names as they are", function()
    local folder, names = reports.awkward_study()
    local probe = support.file("probe.html", PROBE)
    local place = probe:match "^(.*)/"
    support.write(place .. "/report.html", reports.page_of(folder))
    local pipe = assert(io.popen(("HOME='%s' timeout 120 chromium --headless --no-sandbox "
      .. "--disable-gpu --disable-background-networking --host-resolver-rules='MAP * ~NOTFOUND' "
      .. "--allow-file-access-from-files --user-data-dir='%s/profile' --dump-dom 'file://%s' "
      .. "2>'%s/messages'"):format(place, place, probe, place)))
    local dom = pipe:read "a"
    pipe:close()
    local encoded = assert(dom:match "<body>FOUND([^<]*)", support.read(place .. "/messages"))
    local views = assert(native.json_decode((encoded:gsub("%%(%x%x)", function(digits)
      return string.char(tonumber(digits, 16))
    end))))
    assert.equal(2, #views)
    for _, view in ipairs(views) do
      assert.same({ 0, "", 0, 0, 0, 0, 0 }, { view.overflow, view.cut_labels, view.unnamed,
        view.repeated_ids, view.dead_links, view.intruders, view.loaded })
      assert.is_true(view.answer_top < 200 and view.panels > 10 and view.narrowest_panel > 300)
      support.contains(view.text, "<script>alert(1)</script>", names.features[1], names.features[2],
        table.unpack(names.classes, 1, 3))
    end
  end)
end)
