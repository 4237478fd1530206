# Open MPI, for the executor.
AC_DEFUN([FOS_MPI], [
])
