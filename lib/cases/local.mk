noinst_LTLIBRARIES += lib/libcases.la
lib_libcases_la_SOURCES = \
	lib/cases/case_cache.c \
	lib/cases/case_cache.h \
	lib/cases/extraction.h \
	lib/cases/extraction/case.c \
	lib/cases/extraction/extraction.c \
	lib/cases/extraction/plan.c \
	lib/cases/extraction/private.h \
	lib/cases/lookalikes.h \
	lib/cases/lookalikes/copies.c \
	lib/cases/lookalikes/lookalikes.c \
	lib/cases/lookalikes/similar.c \
	lib/cases/lookalikes/similar.h \
	lib/cases/lookalikes/thumbnail.c \
	lib/cases/segmentation.h \
	lib/cases/segmentation/segmentation.c \
	lib/cases/segmentation/stacks.c \
	lib/cases/segmentation/stacks.h \
	lib/cases/segmentation/training.c \
	lib/cases/source.h \
	lib/cases/source/keys.c \
	lib/cases/source/load.c
