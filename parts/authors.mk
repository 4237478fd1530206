LUA_TESTS += tests/lua/authors_spec.lua tests/lua/conformance_spec.lua \
	tests/lua/manual_spec.lua tests/lua/scripts_spec.lua
