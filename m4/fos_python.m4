# Python 3.11 or later with its headers, for the package in python/.
AC_DEFUN([FOS_PYTHON], [
  AC_ARG_WITH([python], [AS_HELP_STRING([--without-python], [do not build the Python package])])
  have_python=no
  dnl Python cannot load a sanitised module unless it is itself started with the sanitiser.
  AS_IF([test "x$enable_sanitizers" = xyes], [: ${with_python=no}])
  AS_IF([test "x$with_optional" = xno], [: ${with_python=no}])
  AS_IF([test "x$with_python" != xno], [AM_PATH_PYTHON([3.11], [
    FOS_WAY([PYTHON_TO_LIB], [pkgpyexecdir], [libdir])
    PYTHON_INCLUDE=`"$PYTHON" -c 'import sysconfig; print(sysconfig.get_path("include"))'`
    AS_IF([test -f "$PYTHON_INCLUDE/Python.h"], [have_python=yes])], [:])])
  AS_IF([test "x$with_python" = xyes && test $have_python = no],
    [FOS_MISSING([Python 3.11 or later with its headers], [python3-dev])])
  AC_SUBST([PYTHON_INCLUDE])
  AM_CONDITIONAL([HAVE_PYTHON], [test $have_python = yes])
])
