plugin_LTLIBRARIES += plugins/fitness_mcc.la
plugins_fitness_mcc_la_SOURCES = plugins/fitness/mcc.c
plugins_fitness_mcc_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_fitness_mcc_la_LIBADD = $(PLUGIN_LIBS)

# Its source is under lua/, since no ordinary plugin sees Lua.
plugin_LTLIBRARIES += plugins/fitness_lua.la
plugins_fitness_lua_la_SOURCES = lua/fitness.c
plugins_fitness_lua_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_fitness_lua_la_LIBADD = $(PLUGIN_LIBS) $(LUA_LIBS)
