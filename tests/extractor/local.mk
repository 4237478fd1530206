check_LTLIBRARIES += tests/extractor/libcases.la
tests_extractor_libcases_la_SOURCES = tests/extractor/cases.c tests/extractor/cases.h
EXTRACTOR_TEST_LIBS = tests/extractor/libcases.la $(LDADD)

C_TESTS += tests/extractor/test_radiomics_reference
tests_extractor_test_radiomics_reference_LDADD = $(EXTRACTOR_TEST_LIBS)
