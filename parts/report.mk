lua_libbinding_la_SOURCES += lua/binding/terms.c lua/binding/terms.h
