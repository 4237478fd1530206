EXTRA_DIST += tests/reader/dicom.h tests/reader/files.h tests/reader/gzip.h \
	tests/reader/shown.h tests/reader/turn.h

C_TESTS += tests/reader/test_csv tests/reader/test_labels tests/reader/test_read tests/reader/test_region
C_TESTS += tests/reader/test_columns

C_TESTS += tests/reader/test_png
tests_reader_test_png_LDADD = $(LDADD) $(PNG_LIBS) $(DEFLATE_LIBS)
tests_reader_test_png_SOURCES = tests/reader/test_png.c plugins/reader/png_fast.c
# Flags of its own keep this copy of png_fast.c apart from the plugin's.
tests_reader_test_png_CPPFLAGS = $(AM_CPPFLAGS)

if HAVE_JPEG
C_TESTS += tests/reader/test_jpeg
tests_reader_test_jpeg_LDADD = $(LDADD) $(JPEG_LIBS)
endif

if HAVE_GDCM
C_TESTS += tests/reader/test_dicom tests/reader/test_dicom_cells tests/reader/test_drawings
tests_reader_test_drawings_CPPFLAGS = $(AM_CPPFLAGS) $(READER_DEFINES)
tests_reader_test_dicom_CPPFLAGS = $(AM_CPPFLAGS) $(READER_DEFINES)
endif

if HAVE_MATIO
C_TESTS += tests/reader/test_mat
tests_reader_test_mat_CPPFLAGS = $(AM_CPPFLAGS) $(MATIO_CFLAGS)
tests_reader_test_mat_LDADD = $(LDADD) $(MATIO_LIBS)
endif

if HAVE_NIFTI
C_TESTS += tests/reader/test_nifti
tests_reader_test_nifti_CPPFLAGS = $(AM_CPPFLAGS) $(NIFTI_CFLAGS)
tests_reader_test_nifti_LDADD = $(LDADD) $(NIFTI_LIBS) $(DEFLATE_LIBS)
endif

if HAVE_TEEM
C_TESTS += tests/reader/test_nrrd
tests_reader_test_nrrd_LDADD = $(LDADD) $(DEFLATE_LIBS)
endif

C_TESTS += tests/reader/test_metaimage tests/reader/test_text
tests_reader_test_metaimage_LDADD = $(LDADD) $(DEFLATE_LIBS)
tests_reader_test_text_LDADD = $(LDADD) $(DEFLATE_LIBS)

if HAVE_XLSX
C_TESTS += tests/reader/test_xlsx
tests_reader_test_xlsx_CPPFLAGS = $(AM_CPPFLAGS) $(XLSX_CFLAGS)
tests_reader_test_xlsx_LDADD = $(LDADD) $(XLSX_LIBS)
endif

if HAVE_TIFF
C_TESTS += tests/reader/test_tiff
tests_reader_test_tiff_CPPFLAGS = $(AM_CPPFLAGS) $(TIFF_CFLAGS)
tests_reader_test_tiff_LDADD = $(LDADD) $(TIFF_LIBS)
endif

C_TESTS += \
	tests/reader/test_keel \
	tests/reader/test_table_fuzz
