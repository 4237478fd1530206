# FOS_MISSING(TITLE, PACKAGES) notes a required library, so that FOS_REPORT_MISSING names them all.
AC_DEFUN([FOS_MISSING], [fos_missing="${fos_missing:+$fos_missing; }$1" fos_packages="$fos_packages $2"])
AC_DEFUN([FOS_REPORT_MISSING], [AS_IF([test -n "$fos_missing"],
  [AC_MSG_ERROR([these were not found: $fos_missing.
On Debian or Ubuntu, install:$fos_packages])])])

# FOS_OPTIONAL(NAME, MODULES) sets the condition HAVE_NAME, and fos_found, by pkg-config.
AC_DEFUN([FOS_OPTIONAL], [
  fos_found=no
  AS_IF([test "x$with_optional" != xno], [PKG_CHECK_MODULES([$1], [$2], [fos_found=yes], [:])])
  AM_CONDITIONAL([HAVE_$1], [test $fos_found = yes])
])
