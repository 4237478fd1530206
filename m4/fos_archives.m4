# What unpacks and checks a download.
AC_DEFUN([FOS_ARCHIVES], [
PKG_CHECK_MODULES([ARCHIVE], [libarchive libmd], [have_archive=yes], [have_archive=no])
AM_CONDITIONAL([HAVE_ARCHIVE], [test $have_archive = yes])
])
