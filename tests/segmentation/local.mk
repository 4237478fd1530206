C_TESTS += tests/segmentation/test_clusterers

C_TESTS += tests/segmentation/test_memberships
tests_segmentation_test_memberships_SOURCES = tests/segmentation/test_memberships.c \
	plugins/clusterer/memberships.c
tests_segmentation_test_memberships_CPPFLAGS = $(AM_CPPFLAGS)

C_TESTS += tests/segmentation/test_filters
tests_segmentation_test_filters_LDADD = plugins/common/libbrain.la $(LDADD)

C_TESTS += tests/segmentation/test_segmenters

EXTRA_DIST += tests/segmentation/scans.h
