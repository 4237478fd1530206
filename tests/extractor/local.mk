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

C_TESTS += tests/extractor/test_context
tests_extractor_test_context_SOURCES = tests/extractor/test_context.c \
	tests/extractor/heads.c tests/extractor/heads.h
tests_extractor_test_context_LDADD = $(EXTRACTOR_TEST_LIBS)

C_TESTS += tests/extractor/test_context_numbers
tests_extractor_test_context_numbers_SOURCES = tests/extractor/test_context_numbers.c \
	plugins/extractor/context/distance.c plugins/extractor/context/sample.c
# Flags of its own keep these objects apart from the module's.
tests_extractor_test_context_numbers_CPPFLAGS = $(AM_CPPFLAGS)

C_TESTS += tests/extractor/test_head
tests_extractor_test_head_SOURCES = tests/extractor/test_head.c \
	tests/extractor/heads.c tests/extractor/heads.h
tests_extractor_test_head_LDADD = $(EXTRACTOR_TEST_LIBS)
