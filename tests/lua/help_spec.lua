-- `foschia help`: its pages, and the meaning of every feature.
local extraction = require "foschia.data.extraction"
local fos = require "foschia"
local general = require "foschia.cli.general"
local glossary = require "foschia.explain.glossary"
local lists = require "foschia.base.lists"
local plugins = require "foschia.plugins.plugins"
local support = require "support"

local contains = support.contains

local function help(...)
  return (support.succeeds { "help", ... }.out:gsub("%s+", " "))
end

local function names_of(extractor, dimensions)
  return extraction.columns({ extractor }, { name = "", source = "", count = 0, ids = {}, from = {},
    notes = {}, reading = {}, first_image = { dimensions = dimensions } }):names()
end

describe("a feature", function()
  it("has a meaning, a unit and a sense, whichever extractor gives it", function()
    local radiomics, count = fos.extractor.radiomics, 0
    local extractors = lists.join(lists.map({ "context", "outline", "grading", "head" },
      function(name) return fos.extractor[name]() end), {
      radiomics { sigma = { 1.5, 3 }, wavelet_levels = 2, images = { "original", "log", "wavelet",
        "square", "squareroot", "logarithm", "exponential", "gradient", "lbp2d", "lbp3d" } },
      radiomics { features = { "firstorder_StandardDeviation", "shape_Compactness1",
        "shape_Compactness2", "shape_SphericalDisproportion", "shape2D_SphericalDisproportion" } },
      radiomics { convention = "ibsi" },
      fos.extractor.embedding { weights = "random", layer = "maxpool" } })
    for _, extractor in ipairs(extractors) do
      for _, name in ipairs(lists.join(names_of(extractor, 2), names_of(extractor, 3))) do
        local found = lists.filter(glossary.find(name), function(entry)
          return entry.source == "extractor." .. extractor.plugin or extractor.plugin == "head"
        end)
        assert(#found == 1, name)
        assert(found[1].meaning.what and found[1].meaning.unit and found[1].meaning.high, name)
        assert.is_nil(table.concat(found[1].notes):find "The prefix", name)
        count = count + 1
      end
    end
    assert.is_true(count > 4000)
  end)

  it("is explained only if its extractor gives it", function()
    for _, name in ipairs { "context", "outline", "grading" } do
      local is_given = lists.positions(names_of(fos.extractor[name](), 2))
      for _, family in ipairs(glossary.of(plugins.find("extractor", name)).families) do
        for _, meaning in ipairs(family.features) do
          assert(is_given[meaning.names[1]], meaning.names[1])
        end
      end
    end
    assert.same({}, glossary.find "original_glcm_Elongation")
  end)

  it("is found with prefixes, bare, and in any case", function()
    contains(help "original_glcm_Contrast", "Σ p(i,j) (i − j)²", "grey levels²", "High means")
    contains(help "flair_core_wavelet-LLH_firstorder_Mean", "mean intensity", "'flair_core'",
      "smoothed (L) along x", "detail (H) along z")
    contains(help "T1_ENHANCING_SHARE", "1.25 times", "'T1'")
    contains(help "CONTRAST", "glcm_Contrast", "ngtdm_Contrast")
    contains(help "head_area", "extractor.outline")
    contains(help "ngtdm", "ngtdm_Busyness")
    contains(help "context", "bone_or_air_nearby")
    support.refuses({ "help", "original_glcm_Contrst" }, "did you mean 'glcm_Contrast'?")
    assert.is_nil(support.refuses({ "help", "qqqqq" }, "qqqqq").err:find "did you mean")
  end)
end)

describe("help", function()
  it("fits a screen, for itself and for each command", function()
    local top = support.fits_a_screen(support.succeeds { "--help" }).out
    assert.equal(top, support.succeeds { "help" }.out)
    local commands = lists.matches(top, "\n  (%l+) ")
    assert.is_true(#commands > 15)
    for _, command in ipairs(commands) do
      contains(support.fits_a_screen(support.succeeds { command, "--help" }).out,
        "Usage: foschia " .. command)
    end
  end)

  it("gives each general argument one line, as the reference does", function()
    local page, reference = support.succeeds { "help", "options" }.out, help "--format=markdown"
    for _, name in ipairs(general.names) do
      contains(page, general.by_name[name].text .. "\n")
      contains(reference, general.by_name[name].text)
    end
    contains(help "adapt=", general.by_name.adapt.text)
  end)
end)
