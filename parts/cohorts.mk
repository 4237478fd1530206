core_libfoschia_la_SOURCES += core/extraction.c
core_libfoschia_la_SOURCES += core/sheet/decimal.c
core_libfoschia_la_SOURCES += core/sheet/decimal.h
core_libfoschia_la_SOURCES += core/sheet/layout.c
core_libfoschia_la_SOURCES += core/sheet/private.h
core_libfoschia_la_SOURCES += core/sheet/sheet.c
