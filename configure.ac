AC_PREREQ([2.69])
AC_INIT([Foschia], [0.5.0], [], [foschia])
AC_CONFIG_SRCDIR([core/registry.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

# Autoconf's default of -O2 leaves the vector loops ten times slower.
: ${CFLAGS="-O3 -g"}
: ${CXXFLAGS=$CFLAGS}
AC_PROG_CC
AC_PROG_CXX
AC_PROG_AWK
AM_PROG_AR
FOS_PLACES
LT_INIT([dlopen disable-static])
PKG_PROG_PKG_CONFIG

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AC_ARG_ENABLE([sanitizers], [AS_HELP_STRING([--enable-sanitizers], [build with ASan and UBSan])])
AC_ARG_WITH([optional], [AS_HELP_STRING([--without-optional], [use no optional library])])

# No fused multiply-add, so that every instruction set rounds alike.
FOS_CFLAGS="-std=c11 -pthread -fvisibility=hidden -ffp-contract=off -fno-math-errno"
FOS_CFLAGS="$FOS_CFLAGS -fno-trapping-math"
FOS_CFLAGS="$FOS_CFLAGS -Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wmissing-prototypes"
FOS_CFLAGS="$FOS_CFLAGS -Wvla -Wformat=2 -Wundef"
FOS_COMPILE_FLAG([FOS_CFLAGS], [-fno-semantic-interposition])
# Older Clangs export what picks a static function's clone, so two of one name would clash.
FOS_COMPILE_FLAG([FOS_CFLAGS], [-funique-internal-linkage-names])
# GCC 12 for Arm crashes when it vectorises a running fmax of floats in a double.
AS_CASE([$host_cpu:$($CC -dumpversion)], [aarch64:12*],
  [FOS_CFLAGS="$FOS_CFLAGS -fno-builtin-fmax -fno-builtin-fmin"])
AS_IF([test "x$enable_werror" = xyes], [FOS_CFLAGS="$FOS_CFLAGS -Werror"])
AS_IF([test "x$enable_sanitizers" = xyes],
  [FOS_CFLAGS="$FOS_CFLAGS -fsanitize=address,undefined,float-cast-overflow"
   FOS_CFLAGS="$FOS_CFLAGS -fno-sanitize-recover=all -fno-omit-frame-pointer"],
  [# libtool's -no-undefined lets undefined symbols through.
   FOS_LINK_FLAG([FOS_DEFS_LDFLAGS], [-Wl,-z,defs])])
AC_SUBST([FOS_CFLAGS])
AC_SUBST([FOS_DEFS_LDFLAGS])
AM_CONDITIONAL([NATIVE], [test "x$cross_compiling" != xyes])
AM_CONDITIONAL([X86_64], [test "x$host_cpu" = xx86_64])

AC_SEARCH_LIBS([dlopen], [dl], [], [FOS_MISSING([dlopen], [libc6-dev])])
AC_SEARCH_LIBS([log2], [m])
PKG_CHECK_MODULES([JANSSON], [jansson >= 2.12], [], [FOS_MISSING([Jansson], [libjansson-dev])])
PKG_CHECK_MODULES([XXHASH], [libxxhash >= 0.8], [], [FOS_MISSING([xxHash], [libxxhash-dev])])
# On Arm, xxHash 0.8.1 otherwise reads its input in a way that breaks strict aliasing.
XXHASH_CFLAGS="$XXHASH_CFLAGS -DXXH_FORCE_MEMORY_ACCESS=0"
PKG_CHECK_MODULES([LUA], [lua5.4], [],
  [PKG_CHECK_MODULES([LUA], [lua >= 5.4 lua < 5.5], [], [FOS_MISSING([Lua 5.4], [liblua5.4-dev])])])
PKG_CHECK_MODULES([PNG], [libpng >= 1.6], [], [FOS_MISSING([libpng], [libpng-dev])])
AC_CHECK_LIB([deflate], [libdeflate_zlib_decompress], [AC_SUBST([DEFLATE_LIBS], [-ldeflate])],
  [FOS_MISSING([libdeflate], [libdeflate-dev])])
PKG_CHECK_MODULES([EXIF], [libexif], [], [FOS_MISSING([libexif], [libexif-dev])])
PKG_CHECK_MODULES([UTF8PROC], [libutf8proc], [], [FOS_MISSING([utf8proc], [libutf8proc-dev])])
AC_LANG_PUSH([C++])
AC_CHECK_HEADER([fast_float/fast_float.h], [],
  [FOS_MISSING([fast_float or a C++ compiler], [libfast-float-dev g++])], [ ])
AC_LANG_POP([C++])

# Optional: each of these builds one plugin, or the tests.
FOS_READERS
FOS_OPTIONAL([CURL], [libcurl])
FOS_OPTIONAL([ARCHIVE], [libarchive libmd])
FOS_OPTIONAL([MPI], [ompi-c])
FOS_PYTHON
PKG_CHECK_MODULES([CMOCKA], [cmocka], [], [AC_MSG_WARN([make check needs libcmocka-dev])])

FOS_REPORT_MISSING
AC_CONFIG_FILES([Makefile core/foschia.pc core/foschia-uninstalled.pc])
AC_OUTPUT
