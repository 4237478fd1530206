TEST_EXTENSIONS = .lua
LUA_LOG_DRIVER = $(LOG_DRIVER)
LUA_LOG_COMPILER = env FOSCHIA='$(abs_builddir)/foschia' $(top_srcdir)/tests/lua/run-spec

LUA_TESTS =
LUA_TESTS += tests/lua/fitness_spec.lua
LUA_TESTS += tests/lua/docs_spec.lua
LUA_TESTS += tests/lua/pairings_spec.lua
LUA_TESTS += tests/lua/recipe_spec.lua
LUA_TESTS += tests/lua/study_spec.lua
LUA_TESTS += tests/lua/training_spec.lua
LUA_TESTS += tests/lua/statistics_spec.lua
LUA_TESTS += tests/lua/real_data_spec.lua
LUA_TESTS += tests/lua/plugin_path_spec.lua
LUA_TESTS += tests/lua/model_spec.lua
LUA_TESTS += tests/lua/architecture_spec.lua
LUA_TESTS += tests/lua/data_spec.lua
LUA_TESTS += tests/lua/picture_spec.lua
LUA_TESTS += tests/lua/folders_spec.lua
LUA_TESTS += tests/lua/audit_spec.lua

TESTS += $(LUA_TESTS)
EXTRA_DIST += $(LUA_TESTS) tests/lua/run-spec tests/lua/runner.lua tests/lua/support.lua
