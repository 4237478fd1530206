check_LTLIBRARIES += tests/extractor/libcases.la
tests_extractor_libcases_la_SOURCES = tests/extractor/cases.c tests/extractor/cases.h
EXTRACTOR_TEST_LIBS = tests/extractor/libcases.la $(LDADD)

check_LTLIBRARIES += tests/extractor/libplain.la
tests_extractor_libplain_la_SOURCES = tests/extractor/plain.c tests/extractor/plain.h \
	tests/extractor/plain_solid.c tests/extractor/plain_texture.c

C_TESTS += tests/extractor/test_radiomics_reference
tests_extractor_test_radiomics_reference_LDADD = $(EXTRACTOR_TEST_LIBS)

C_TESTS += tests/extractor/test_radiomics
tests_extractor_test_radiomics_LDADD = $(EXTRACTOR_TEST_LIBS)

C_TESTS += tests/extractor/test_radiomics_random
tests_extractor_test_radiomics_random_LDADD = tests/extractor/libplain.la $(EXTRACTOR_TEST_LIBS)

C_TESTS += tests/extractor/test_radiomics_volumes
tests_extractor_test_radiomics_volumes_LDADD = tests/extractor/libplain.la $(EXTRACTOR_TEST_LIBS)

C_TESTS += tests/extractor/test_radiomics_maps
tests_extractor_test_radiomics_maps_LDADD = tests/extractor/libplain.la $(EXTRACTOR_TEST_LIBS)

C_TESTS += tests/extractor/test_radiomics_ibsi
tests_extractor_test_radiomics_ibsi_LDADD = $(EXTRACTOR_TEST_LIBS)

C_TESTS += tests/extractor/test_radiomics_images
tests_extractor_test_radiomics_images_LDADD = $(EXTRACTOR_TEST_LIBS)

C_TESTS += tests/extractor/test_context
tests_extractor_test_context_SOURCES = tests/extractor/test_context.c \
	tests/extractor/heads.c tests/extractor/heads.h
tests_extractor_test_context_LDADD = $(EXTRACTOR_TEST_LIBS)

C_TESTS += tests/extractor/test_context_numbers
tests_extractor_test_context_numbers_LDADD = plugins/common/libhead.la $(LDADD)

C_TESTS += tests/extractor/test_head
tests_extractor_test_head_SOURCES = tests/extractor/test_head.c \
	tests/extractor/heads.c tests/extractor/heads.h
tests_extractor_test_head_LDADD = $(EXTRACTOR_TEST_LIBS)

C_TESTS += tests/extractor/test_context_volume
tests_extractor_test_context_volume_LDADD = $(EXTRACTOR_TEST_LIBS)
