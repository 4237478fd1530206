---@meta _
-- lua/binding/cases/clusters.c

---@class foschia.native
---@field max_clusters integer
local native = {}

---A table, or one sequence of one of the source's cases.
---@class foschia.PointSetRequest
---@field name string what messages call it
---@field table foschia.Table?
---@field case integer?
---@field sequence integer?
---@field other_features boolean? than those of the point_set before it

---@class foschia.ClusterRequest: foschia.Source
---@field point_sets foschia.PointSetRequest[] neighbours in the list may collaborate
---@field clusterer foschia.Spec
---@field clusters integer
---@field filters foschia.Spec[]?
---@field files boolean? asks for each image's labels as a file

---Arrays are packed, cluster after cluster.
---@class foschia.PackedSite
---@field points integer
---@field sweeps integer
---@field centres string doubles
---@field lower string floats
---@field upper string floats
---@field labels string a byte for each point, from 1
---@field columns number[][]? for a table's file: the labels, and each cluster's two bounds
---@field file string?
---@field extension string?

---@param request foschia.ClusterRequest
---@return foschia.PackedSite[]
function native.cluster(request) end
