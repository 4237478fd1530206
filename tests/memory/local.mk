# Named among each program's sources: from an archive, the linker would take the sanitiser's malloc.
ALLOCATIONS = tests/memory/allocations.c tests/memory/allocations.h

C_TESTS += tests/memory/test_allocations
tests_memory_test_allocations_SOURCES = tests/memory/test_allocations.c $(ALLOCATIONS)

C_TESTS += tests/memory/test_binding
tests_memory_test_binding_SOURCES = tests/memory/test_binding.c lua/places.c $(ALLOCATIONS)
tests_memory_test_binding_CPPFLAGS = $(foschia_CPPFLAGS)
tests_memory_test_binding_LDADD = lua/libbinding.la $(LDADD)

C_TESTS += tests/memory/test_cases
tests_memory_test_cases_SOURCES = tests/memory/test_cases.c tests/segmentation/threshold.c \
	$(ALLOCATIONS)
tests_memory_test_cases_CPPFLAGS = $(AM_CPPFLAGS)

C_TESTS += tests/memory/test_data
tests_memory_test_data_SOURCES = tests/memory/test_data.c $(ALLOCATIONS)
tests_memory_test_data_CPPFLAGS = $(AM_CPPFLAGS) -DBUILT_PLUGINS='"$(BUILT_PLUGINS)"'
tests_memory_test_data_LDADD = $(LDADD) $(PNG_LIBS)

C_TESTS += tests/memory/test_models
tests_memory_test_models_SOURCES = tests/memory/test_models.c $(ALLOCATIONS)
tests_memory_test_models_LDADD = tests/layer/libtwins.la $(LDADD)
