# The libraries of the optional readers.
AC_DEFUN([FOS_READERS], [
])
