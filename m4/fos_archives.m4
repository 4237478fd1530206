# What unpacks and checks a download.
AC_DEFUN([FOS_ARCHIVES], [
])
