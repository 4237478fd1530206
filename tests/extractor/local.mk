check_LTLIBRARIES += tests/extractor/libcases.la
tests_extractor_libcases_la_SOURCES = tests/extractor/cases.c tests/extractor/cases.h
EXTRACTOR_TEST_LIBS = tests/extractor/libcases.la $(LDADD)

C_TESTS += tests/extractor/test_radiomics_reference
tests_extractor_test_radiomics_reference_LDADD = $(EXTRACTOR_TEST_LIBS)

C_TESTS += tests/extractor/test_radiomics
tests_extractor_test_radiomics_LDADD = $(EXTRACTOR_TEST_LIBS)

C_TESTS += tests/extractor/test_radiomics_random
tests_extractor_test_radiomics_random_SOURCES = tests/extractor/test_radiomics_random.c \
	tests/extractor/plain.c tests/extractor/plain.h tests/extractor/plain_texture.c
tests_extractor_test_radiomics_random_LDADD = $(EXTRACTOR_TEST_LIBS)
