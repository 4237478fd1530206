local releases = {}
function releases.has() return false end
return releases
