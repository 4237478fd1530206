# The libraries of the optional readers. READER_DEFINES tells plugins/reader/optional.c, and the
# tests, which were found.

# FOS_NOTE_READER(NAME), after the search that sets fos_found.
AC_DEFUN([FOS_NOTE_READER], [
AS_IF([test $fos_found = yes], [fos_built=1], [fos_built=0])
READER_DEFINES="$READER_DEFINES -DHAVE_$1=$fos_built"
])

# FOS_READER(NAME, MODULES)
AC_DEFUN([FOS_READER], [FOS_OPTIONAL([$1], [$2]) FOS_NOTE_READER([$1])])

# FOS_UNLISTED_LIBRARY(NAME, LANGUAGE, HEADER, CALL, CFLAGS, LIBS), for one that has no .pc file.
# NAME_CFLAGS and NAME_LIBS override the last two.
AC_DEFUN([FOS_UNLISTED_LIBRARY], [
AC_ARG_VAR([$1_CFLAGS], [compiler flags for $1])
AC_ARG_VAR([$1_LIBS], [linker flags for $1])
: "${$1_CFLAGS=$5}" "${$1_LIBS=$6}"
fos_saved_cppflags=$CPPFLAGS fos_saved_libs=$LIBS
CPPFLAGS="$CPPFLAGS $$1_CFLAGS" LIBS="$$1_LIBS $LIBS"
AC_MSG_CHECKING([for $1])
AC_LANG_PUSH([$2])
fos_found=no
AS_IF([test "x$with_optional" != xno],
  [AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <$3>]], [[$4;]])], [fos_found=yes])])
AC_LANG_POP([$2])
AC_MSG_RESULT([$fos_found])
CPPFLAGS=$fos_saved_cppflags LIBS=$fos_saved_libs
AM_CONDITIONAL([HAVE_$1], [test $fos_found = yes])
FOS_NOTE_READER([$1])
])

AC_DEFUN([FOS_READERS], [
AC_REQUIRE([AC_PROG_CXX])
FOS_READER([JPEG], [libjpeg])
FOS_READER([TIFF], [libtiff-4 >= 4.2])
FOS_READER([MATIO], [matio >= 1.5.18])
FOS_READER([XLSX], [libarchive expat])

# libpng needs zlib too, so it is always there.
PKG_CHECK_MODULES([ZLIB], [zlib], [], [FOS_MISSING([zlib], [zlib1g-dev])])
PKG_CHECK_MODULES([ISAL], [libisal >= 2.30], [], [FOS_MISSING([ISA-L], [libisal-dev])])
FOS_UNLISTED_LIBRARY([NIFTI], [C], [nifti2_io.h], [nifti_set_debug_level(0)],
  [-isystem /usr/include/nifti], [-lnifti2])
FOS_UNLISTED_LIBRARY([TEEM], [C], [teem/nrrd.h], [nrrdNew()], [], [-lteem])
for fos_gdcm_headers in /usr/include/gdcm-3.*; do :; done
FOS_UNLISTED_LIBRARY([GDCM], [C++], [gdcmTrace.h], [gdcm::Trace::WarningOff()],
  [-isystem $fos_gdcm_headers], [-lgdcmMSFF -lgdcmDSED -lgdcmDICT -lgdcmCommon])

# The flags of the C code, less those that only C has.
FOS_CXXFLAGS=-std=c++17
for fos_flag in $FOS_CFLAGS; do
  AS_CASE([$fos_flag], [-std=* | -W*-prototypes], [], [FOS_CXXFLAGS="$FOS_CXXFLAGS $fos_flag"])
done
AC_SUBST([FOS_CXXFLAGS])
AC_SUBST([READER_DEFINES])
])
