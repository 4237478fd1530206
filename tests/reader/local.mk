EXTRA_DIST += tests/reader/files.h

C_TESTS += tests/reader/test_csv tests/reader/test_read tests/reader/test_region

C_TESTS += tests/reader/test_png
tests_reader_test_png_LDADD = $(LDADD) $(PNG_LIBS) $(DEFLATE_LIBS)
tests_reader_test_png_SOURCES = tests/reader/test_png.c plugins/reader/png_fast.c
# Flags of its own keep this copy of png_fast.c apart from the plugin's.
tests_reader_test_png_CPPFLAGS = $(AM_CPPFLAGS)

if HAVE_JPEG
C_TESTS += tests/reader/test_jpeg
tests_reader_test_jpeg_LDADD = $(LDADD) $(JPEG_LIBS)
endif
