plugin_LTLIBRARIES += plugins/reader_csv.la
plugins_reader_csv_la_SOURCES = plugins/reader/csv.c
plugins_reader_csv_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_reader_csv_la_LIBADD = $(PLUGIN_LIBS)

noinst_LTLIBRARIES += plugins/reader/liborientation.la
plugins_reader_liborientation_la_SOURCES = plugins/reader/orientation.c plugins/reader/orientation.h
plugins_reader_liborientation_la_CPPFLAGS = $(AM_CPPFLAGS) $(EXIF_CFLAGS)
plugins_reader_liborientation_la_LIBADD = $(EXIF_LIBS)

plugin_LTLIBRARIES += plugins/reader_png.la
plugins_reader_png_la_SOURCES = \
	plugins/reader/palette.h \
	plugins/reader/png.c \
	plugins/reader/png_fast.c \
	plugins/reader/png_fast.h
plugins_reader_png_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_reader_png_la_LIBADD = plugins/reader/liborientation.la $(PLUGIN_LIBS) $(PNG_LIBS) \
	$(DEFLATE_LIBS)

if HAVE_JPEG
plugin_LTLIBRARIES += plugins/reader_jpeg.la
plugins_reader_jpeg_la_SOURCES = plugins/reader/jpeg.c
plugins_reader_jpeg_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_reader_jpeg_la_LIBADD = plugins/reader/liborientation.la $(PLUGIN_LIBS) $(JPEG_LIBS)
endif

plugin_LTLIBRARIES += plugins/reader_optional.la
plugins_reader_optional_la_SOURCES = \
	plugins/reader/decoder.h \
	plugins/reader/optional.c \
	plugins/reader/signatures.c \
	plugins/reader/signatures.h
plugins_reader_optional_la_CPPFLAGS = $(AM_CPPFLAGS) $(READER_DEFINES)
plugins_reader_optional_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_reader_optional_la_LIBADD = $(PLUGIN_LIBS) $(ZLIB_LIBS)

noinst_LTLIBRARIES += plugins/reader/libdecoding.la
plugins_reader_libdecoding_la_SOURCES = \
	plugins/reader/array.c \
	plugins/reader/array.h \
	plugins/reader/child.c \
	plugins/reader/child.h \
	plugins/reader/signatures.c \
	plugins/reader/voxels.c \
	plugins/reader/voxels.h
plugins_reader_libdecoding_la_LIBADD = $(DEFLATE_LIBS) $(ISAL_LIBS) $(ZLIB_LIBS)

DECODER_LIBS = plugins/reader/libdecoding.la $(PLUGIN_LIBS)

if HAVE_TIFF
plugin_LTLIBRARIES += plugins/reader_tiff-deferred.la
plugins_reader_tiff_deferred_la_SOURCES = \
	plugins/reader/tiff.c \
	plugins/reader/tiff_pages.c \
	plugins/reader/tiff_pages.h
plugins_reader_tiff_deferred_la_CPPFLAGS = $(AM_CPPFLAGS) $(TIFF_CFLAGS)
plugins_reader_tiff_deferred_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_reader_tiff_deferred_la_LIBADD = plugins/reader/liborientation.la $(DECODER_LIBS) \
	$(TIFF_LIBS)
endif

if HAVE_NIFTI
plugin_LTLIBRARIES += plugins/reader_nifti-deferred.la
plugins_reader_nifti_deferred_la_SOURCES = plugins/reader/nifti.c
plugins_reader_nifti_deferred_la_CPPFLAGS = $(AM_CPPFLAGS) $(NIFTI_CFLAGS)
plugins_reader_nifti_deferred_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_reader_nifti_deferred_la_LIBADD = $(DECODER_LIBS) $(NIFTI_LIBS)
endif

if HAVE_TEEM
plugin_LTLIBRARIES += plugins/reader_nrrd-deferred.la
plugins_reader_nrrd_deferred_la_SOURCES = \
	plugins/reader/nrrd.c \
	plugins/reader/nrrd_header.c \
	plugins/reader/nrrd_header.h
plugins_reader_nrrd_deferred_la_CPPFLAGS = $(AM_CPPFLAGS) $(TEEM_CFLAGS)
plugins_reader_nrrd_deferred_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_reader_nrrd_deferred_la_LIBADD = $(DECODER_LIBS) $(TEEM_LIBS)
endif

plugin_LTLIBRARIES += plugins/reader_metaimage.la
plugins_reader_metaimage_la_SOURCES = plugins/reader/metaimage.c
plugins_reader_metaimage_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_reader_metaimage_la_LIBADD = $(DECODER_LIBS)

if HAVE_XLSX
plugin_LTLIBRARIES += plugins/reader_xlsx-deferred.la
plugins_reader_xlsx_deferred_la_SOURCES = \
	plugins/reader/xlsx/book.c \
	plugins/reader/xlsx/book.h \
	plugins/reader/xlsx/grid.c \
	plugins/reader/xlsx/grid.h \
	plugins/reader/xlsx/package.c \
	plugins/reader/xlsx/package.h \
	plugins/reader/xlsx/styles.c \
	plugins/reader/xlsx/styles.h \
	plugins/reader/xlsx/xlsx.c
plugins_reader_xlsx_deferred_la_CPPFLAGS = $(AM_CPPFLAGS) $(XLSX_CFLAGS) $(UTF8PROC_CFLAGS)
plugins_reader_xlsx_deferred_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_reader_xlsx_deferred_la_LIBADD = $(PLUGIN_LIBS) $(XLSX_LIBS) $(UTF8PROC_LIBS)
endif

if HAVE_MATIO
plugin_LTLIBRARIES += plugins/reader_mat-deferred.la
plugins_reader_mat_deferred_la_SOURCES = plugins/reader/mat.c
plugins_reader_mat_deferred_la_CPPFLAGS = $(AM_CPPFLAGS) $(MATIO_CFLAGS)
plugins_reader_mat_deferred_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_reader_mat_deferred_la_LIBADD = $(DECODER_LIBS) $(MATIO_LIBS)
endif

if HAVE_GDCM
plugin_LTLIBRARIES += plugins/reader_dicom-deferred.la
plugins_reader_dicom_deferred_la_SOURCES = \
	plugins/reader/dicom/attributes.cpp \
	plugins/reader/dicom/attributes.hpp \
	plugins/reader/dicom/cells.c \
	plugins/reader/dicom/cells.h \
	plugins/reader/dicom/contours.c \
	plugins/reader/dicom/dicom.c \
	plugins/reader/dicom/drawing.cpp \
	plugins/reader/dicom/drawing.h \
	plugins/reader/dicom/frames.c \
	plugins/reader/dicom/mask.c \
	plugins/reader/dicom/mask.h \
	plugins/reader/dicom/shim.cpp \
	plugins/reader/dicom/shim.h \
	plugins/reader/dicom/sketch.h \
	plugins/reader/dicom/slab.c \
	plugins/reader/dicom/slab.h \
	plugins/reader/dicom/stack.c \
	plugins/reader/dicom/stack.h \
	plugins/reader/dicom/worker.c \
	plugins/reader/dicom/worker.h
plugins_reader_dicom_deferred_la_CPPFLAGS = $(AM_CPPFLAGS) $(GDCM_CFLAGS)
plugins_reader_dicom_deferred_la_CXXFLAGS = $(FOS_CXXFLAGS)
plugins_reader_dicom_deferred_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_reader_dicom_deferred_la_LIBADD = $(DECODER_LIBS) $(GDCM_LIBS) $(UTF8PROC_LIBS) \
	$(XXHASH_LIBS)
endif

plugin_LTLIBRARIES += plugins/reader_keel.la
plugins_reader_keel_la_SOURCES = plugins/reader/keel.c plugins/reader/lines.h
plugins_reader_keel_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_reader_keel_la_LIBADD = $(PLUGIN_LIBS)
