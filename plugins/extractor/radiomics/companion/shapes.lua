-- The features of shape in plain words, in rows as in intensities.lua.
local RATIO, UP_TO_ONE = "none", "none, from 0 to 1"
local SPACING = " Without a spacing, as in a PNG file, a pixel counts as 1 mm."
local AXES = " An axis is 4√λ long, where λ is an eigenvalue of the covariance of the positions."
local ROUND, RAGGED = "a round, smooth outline", "a ragged, lobed or thin outline"

---@param name string
---@param plane string
---@param usual string
---@return table row
local function diameter(name, plane, usual)
  return { "Maximum2DDiameter" .. name, nil, ("The greatest width within one plane of constant \z
    %s, which in an axial scan is %s."):format(plane, usual), nil, "mm", "a large region" }
end

---@param tag string
---@param body string
---@return table volume
---@return table area
local function densities(tag, body)
  return { nil, "vol_dens_" .. tag, ("The region's volume over that of %s."):format(body), nil,
    RATIO, "the region fills that body" },
    { nil, "area_dens_" .. tag, ("The region's surface over that of %s."):format(body), nil, RATIO,
      "much surface for that body, as folds give" }
end

local MAJOR = { "MajorAxisLength", "pca_maj_axis", "The length of the longest axis." .. AXES, nil,
  "mm", "a long region" }
local ELONGATION = { "Elongation", "pca_elongation", "The second longest axis over the longest. \z
  Despite its name it falls as the region gets longer.", "minor axis / major axis", UP_TO_ONE,
  "a round region, NOT an elongated one" }

local FLAT = {
  MAJOR, ELONGATION,
  { "MinorAxisLength", nil, "The length of the shorter axis." .. AXES, nil, "mm", "a wide region" },
  { "MaximumDiameter", nil, "The greatest distance between two points of the outline.", nil, "mm",
    "a large region" },
  { "MeshSurface", nil, "The area within the outline.", "A", "mm²", "a large region" },
  { "PixelSurface", nil, "The area of the region's pixels.", "pixels × area of one", "mm²",
    "a large region" },
  { "Perimeter", nil, "The length of the outline.", "P", "mm", "a large or a ragged region" },
  { "PerimeterSurfaceRatio", nil, "The outline's length for the area within it.", "P / A", "1/mm",
    "a small or a ragged region" },
  { "Sphericity", nil, "How like a disc the region is, which has 1.", "2√(πA) / P", UP_TO_ONE,
    ROUND },
  { "SphericalDisproportion", nil, "The outline's length over that of a disc of the same area.",
    "P / (2√(πA))", "none, from 1 up", RAGGED },
}

local SOLID = {
  MAJOR, ELONGATION,
  { "MinorAxisLength", "pca_min_axis", "The length of the second longest axis." .. AXES, nil, "mm",
    "a wide region" },
  { "LeastAxisLength", "pca_least_axis", "The length of the shortest axis." .. AXES, nil, "mm",
    "a thick region" },
  { "Flatness", "pca_flatness", "The shortest axis over the longest. Despite its name it falls as \z
    the region gets flatter.", "least axis / major axis", UP_TO_ONE,
    "a round region, NOT a flat one" },
  { "Maximum3DDiameter", "diam", "The greatest distance between two points of the surface.", nil,
    "mm", "a large region" },
  diameter("Slice", "z", "axial"), diameter("Column", "y", "coronal"),
  diameter("Row", "x", "sagittal"),
  { "MeshVolume", "volume", "The volume within the surface.", "V", "mm³", "a large region" },
  { "VoxelVolume", "vol_approx", "The volume of the region's voxels.", "voxels × volume of one",
    "mm³", "a large region" },
  { "SurfaceArea", "area_mesh", "The area of the surface.", "A", "mm²",
    "a large or a folded region" },
  { "SurfaceVolumeRatio", "av", "The surface for the volume within it.", "A / V", "1/mm",
    "a small or a folded region" },
  { "Sphericity", "sphericity", "How like a ball the region is, which has 1.", "∛(36πV²) / A",
    UP_TO_ONE, ROUND },
  { "Compactness1", "comp_1", "How like a ball the region is, which has 1/(6π).", "V / √(πA³)",
    "none, from 0 to 0.053", ROUND },
  { "Compactness2", "comp_2", "How like a ball the region is: the sphericity, cubed.", "36πV² / A³",
    UP_TO_ONE, ROUND },
  { "SphericalDisproportion", "sph_dispr", "The surface over that of a ball of the same volume.",
    "A / ∛(36πV²)", "none, from 1 up", RAGGED },
  { nil, "asphericity", "How much more surface the region has than a ball of the same volume.",
    "A / ∛(36πV²) − 1", "none, from 0 up", RAGGED },
  { nil, "com", "The distance from the region's centre to its centre weighted by intensity.", nil,
    "mm", "the brightness lies to one side" },
  { nil, "integ_int", "The volume times the mean intensity.", "V × mean", "intensity × mm³",
    "a large or a bright region" },
  { nil, "moran_i", "Moran's I: how alike in intensity two voxels are, each pair counting as one \z
    over its distance.", nil, RATIO, "nearby voxels are alike; near 0, there is no pattern" },
  { nil, "geary_c", "Geary's C: how unlike in intensity two voxels are, each pair counting as one \z
    over its distance.", nil, RATIO, "nearby voxels differ; near 1, there is no pattern" },
}
for _, body in ipairs { { "aabb", "its box along the image's axes" },
  { "aee", "the ellipsoid with its three axes" }, { "conv_hull", "its convex hull" } } do
  SOLID[#SOLID + 1], SOLID[#SOLID + 2] = densities(body[1], body[2])
end

return {
  { name = "shape2D", rows = FLAT, about = "Shape in 2D comes from the mask alone. Its outline \z
      runs midway between the pixels inside and outside, with the length P and the area A."
      .. SPACING },
  { name = "shape", tag = "morph", rows = SOLID, about = "Shape in 3D comes from a mesh of \z
      triangles around the mask, with the volume V and the area A." .. SPACING },
}
