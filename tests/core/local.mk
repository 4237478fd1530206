TESTS += tests/core/layering
EXTRA_DIST += tests/core/layering

C_TESTS += tests/core/test_hausdorff
C_TESTS += tests/core/test_lookalikes
C_TESTS += tests/core/test_metrics
C_TESTS += tests/core/test_optimiser
C_TESTS += tests/core/test_random
C_TESTS += tests/core/test_safetensors
C_TESTS += tests/core/test_store
C_TESTS += tests/core/test_machine
C_TESTS += tests/core/test_tasks

# Without -rpath, libtool builds a module for the tests as a static library.
STRANGER_LDFLAGS = -module -avoid-version -rpath /nowhere
check_LTLIBRARIES += tests/core/sound.la tests/core/old_kind.la tests/core/new_module.la \
	tests/core/twin.la
tests_core_sound_la_SOURCES = tests/core/stranger.c
tests_core_sound_la_LDFLAGS = $(STRANGER_LDFLAGS)
tests_core_old_kind_la_SOURCES = tests/core/stranger.c
tests_core_old_kind_la_CPPFLAGS = $(AM_CPPFLAGS) -DOLD_KIND
tests_core_old_kind_la_LDFLAGS = $(STRANGER_LDFLAGS)
tests_core_new_module_la_SOURCES = tests/core/stranger.c
tests_core_new_module_la_CPPFLAGS = $(AM_CPPFLAGS) -DNEW_MODULE
tests_core_new_module_la_LDFLAGS = $(STRANGER_LDFLAGS)
tests_core_twin_la_SOURCES = tests/core/stranger.c
tests_core_twin_la_CPPFLAGS = $(AM_CPPFLAGS) -DTWIN
tests_core_twin_la_LDFLAGS = $(STRANGER_LDFLAGS)

C_TESTS += tests/core/test_case_cache

C_TESTS += tests/core/test_extraction
