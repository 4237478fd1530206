noinst_LTLIBRARIES += lib/libsheet.la
# So that no program has to load the C++ runtime.
lib_libsheet_la_CXXFLAGS = $(FOS_CXXFLAGS) -fno-exceptions -fno-rtti
lib_libsheet_la_SOURCES = \
	lib/sheet/decimal.cpp \
	lib/sheet/decimal.h \
	lib/sheet/layout.c \
	lib/sheet/private.h \
	lib/sheet/sheet.c \
	lib/sheet/words.h
