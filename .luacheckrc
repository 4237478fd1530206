std = "lua54"
max_line_length = 100

files["tests/lua"] = { std = "+busted" }
-- Declarations for the type checker: their functions have parameters and no bodies.
files["lua/types"] = { unused_args = false, ignore = { "241" } }
