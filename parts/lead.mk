core_libfoschia_la_SOURCES += core/rules/flip.c core/rules/trace.c
lua_libbinding_la_SOURCES += lua/binding/reasons.c lua/binding/reasons.h
plugin_LTLIBRARIES += plugins/extractor_grading.la
plugins_extractor_grading_la_SOURCES = plugins/extractor/grading.c
plugins_extractor_grading_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_extractor_grading_la_LIBADD = plugins/common/libbrain.la $(PLUGIN_LIBS)
LUA_TESTS += tests/lua/expert_spec.lua tests/lua/explain_spec.lua tests/lua/export_spec.lua
LUA_TESTS += tests/lua/grading_spec.lua
