LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/tap-driver.sh
# A cross build's tests run with, for example, EMULATOR=qemu-aarch64.
LOG_COMPILER = $(top_srcdir)/tests/run-tap $(EMULATOR)
# So that a program in the build tree is no script of libtool's, which an emulator could not run.
AM_LDFLAGS = -no-install
EXTRA_DIST += tests/run-tap

check_LTLIBRARIES += tests/libsupport.la
tests_libsupport_la_SOURCES = tests/support.c tests/support.h
tests_libsupport_la_CPPFLAGS = $(AM_CPPFLAGS) -DBUILT_PLUGINS='"$(BUILT_PLUGINS)"'

# A test named in C_TESTS is built from NAME.c with these libraries, and needs no other entry.
LDADD = tests/libsupport.la conformance/libconformance.la core/libfoschia.la $(JANSSON_LIBS) \
	$(CMOCKA_LIBS)
C_TESTS =
check_PROGRAMS += $(C_TESTS)
TESTS += $(C_TESTS)

include tests/cohort/local.mk
include tests/core/local.mk
include tests/data/local.mk
include tests/extractor/local.mk
include tests/inference/local.mk
include tests/layer/local.mk
include tests/learner/local.mk
include tests/lua/local.mk
include tests/memory/local.mk
include tests/moea/local.mk
include tests/perturbation/local.mk
include tests/python/local.mk
include tests/reader/local.mk
include tests/reducer/local.mk
include tests/rules/local.mk
include tests/segmentation/local.mk
include tests/selector/local.mk
include tests/set/local.mk
