C_TESTS += tests/segmentation/test_clusterers

C_TESTS += tests/segmentation/test_memberships
tests_segmentation_test_memberships_SOURCES = tests/segmentation/test_memberships.c \
	plugins/clusterer/memberships.c
tests_segmentation_test_memberships_CPPFLAGS = $(AM_CPPFLAGS)

C_TESTS += tests/segmentation/test_filters
tests_segmentation_test_filters_LDADD = plugins/common/libbrain.la $(LDADD)

C_TESTS += tests/segmentation/test_segmenters

C_TESTS += tests/segmentation/test_pieces
tests_segmentation_test_pieces_SOURCES = tests/segmentation/test_pieces.c \
	plugins/segmenter/network/pieces.c
tests_segmentation_test_pieces_CPPFLAGS = $(AM_CPPFLAGS)

check_LTLIBRARIES += tests/segmentation/threshold.la
tests_segmentation_threshold_la_SOURCES = tests/segmentation/threshold.c
tests_segmentation_threshold_la_LDFLAGS = $(PLUGIN_LDFLAGS) -rpath /nowhere
tests_segmentation_threshold_la_LIBADD = $(PLUGIN_LIBS)

EXTRA_DIST += tests/segmentation/lessons.h tests/segmentation/scans.h
