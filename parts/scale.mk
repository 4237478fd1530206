core_libfoschia_la_SOURCES += core/store.c
core_libfoschia_la_SOURCES += core/tasks.c
core_libfoschia_la_SOURCES += core/image/lookalikes.c
core_libfoschia_la_SOURCES += core/image/similar.c
core_libfoschia_la_SOURCES += core/image/similar.h
core_libfoschia_la_SOURCES += core/image/thumbnail.c
