core_libfoschia_la_SOURCES += core/store.c
core_libfoschia_la_SOURCES += core/tasks.c
core_libfoschia_la_SOURCES += core/image/lookalikes.c
core_libfoschia_la_SOURCES += core/image/similar.c
core_libfoschia_la_SOURCES += core/image/similar.h
core_libfoschia_la_SOURCES += core/image/thumbnail.c

lua_libbinding_la_SOURCES += \
	lua/binding/executors.c \
	lua/binding/lookalikes.c \
	lua/binding/parcels.c \
	lua/binding/plain.c \
	lua/binding/transfer.h

if HAVE_MPI
plugin_LTLIBRARIES += plugins/executor_mpi.la plugins/executor_mpi-deferred.la
plugins_executor_mpi_la_SOURCES = plugins/executor/mpi.c plugins/executor/mpi_calls.h
plugins_executor_mpi_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_executor_mpi_la_LIBADD = $(PLUGIN_LIBS)
plugins_executor_mpi_deferred_la_SOURCES = plugins/executor/mpi_calls.c
plugins_executor_mpi_deferred_la_CPPFLAGS = $(AM_CPPFLAGS) $(MPI_CFLAGS)
plugins_executor_mpi_deferred_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_executor_mpi_deferred_la_LIBADD = core/libfoschia.la $(MPI_LIBS)
endif

core_libfoschia_la_SOURCES += core/extraction/recall.c core/shelf.c
pkginclude_HEADERS += core/include/foschia/shelf.h
plugins_learner_network_la_SOURCES += \
	plugins/learner/network/checkpoint.c \
	plugins/learner/network/checkpoint.h

C_TESTS += tests/core/test_shelf
LUA_TESTS += tests/lua/cache_spec.lua tests/lua/cluster_spec.lua tests/lua/resume_spec.lua
EXTRA_DIST += tests/lua/studies.lua
EXTRA_DIST += bench/scaling.py
