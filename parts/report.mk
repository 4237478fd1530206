lua_libbinding_la_SOURCES += lua/binding/terms.c lua/binding/terms.h

LUA_TESTS += tests/lua/report_spec.lua tests/lua/browser_spec.lua
EXTRA_DIST += tests/lua/reports.lua
