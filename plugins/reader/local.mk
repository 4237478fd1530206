plugin_LTLIBRARIES += plugins/reader_csv.la
plugins_reader_csv_la_SOURCES = plugins/reader/csv.c
plugins_reader_csv_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_reader_csv_la_LIBADD = $(PLUGIN_LIBS) $(CSV_LIBS)

plugin_LTLIBRARIES += plugins/reader_png.la
plugins_reader_png_la_SOURCES = \
	plugins/reader/png.c \
	plugins/reader/png_fast.c \
	plugins/reader/png_fast.h
plugins_reader_png_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_reader_png_la_LIBADD = $(PLUGIN_LIBS) $(PNG_LIBS) $(DEFLATE_LIBS)

if HAVE_JPEG
plugin_LTLIBRARIES += plugins/reader_jpeg.la
plugins_reader_jpeg_la_SOURCES = plugins/reader/jpeg.c
plugins_reader_jpeg_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_reader_jpeg_la_LIBADD = $(PLUGIN_LIBS) $(JPEG_LIBS)
endif
