include plugins/transformer/local.mk
lua_libbinding_la_SOURCES += \
	lua/binding/fingerprints.c lua/binding/influence.c \
	lua/binding/tables.h lua/binding/transformers.c
LUA_TESTS += tests/lua/combat_spec.lua tests/lua/conformal_spec.lua tests/lua/sweep_spec.lua
LUA_TESTS += tests/lua/validation_spec.lua
EXTRA_DIST += bench/combat.lua bench/combat.py bench/coverage.lua
