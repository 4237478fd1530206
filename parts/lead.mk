core_libfoschia_la_SOURCES += core/rules/flip.c core/rules/trace.c
lua_libbinding_la_SOURCES += lua/binding/reasons.c lua/binding/reasons.h
