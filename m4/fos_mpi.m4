# Open MPI, for the executor.
AC_DEFUN([FOS_MPI], [
  PKG_CHECK_MODULES([MPI], [ompi-c], [have_mpi=yes], [have_mpi=no])
  AM_CONDITIONAL([HAVE_MPI], [test $have_mpi = yes])
])
