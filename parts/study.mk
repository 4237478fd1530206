include plugins/transformer/local.mk
lua_libbinding_la_SOURCES += lua/binding/fingerprints.c lua/binding/tables.h lua/binding/transformers.c
