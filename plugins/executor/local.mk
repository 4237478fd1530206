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
