# FOS_COMPILE_FLAG(VARIABLE, FLAG) and FOS_LINK_FLAG(VARIABLE, FLAG)
# Append FLAG to VARIABLE if the compiler or the linker accepts it.
AC_DEFUN([FOS_TRY_FLAG], [
  AC_MSG_CHECKING([whether $CC accepts $2])
  fos_saved_flags=$$3
  $3="$$3 -Werror $2"
  AC_LINK_IFELSE([AC_LANG_SOURCE([[int main(void) { return 0; }]])],
    [AC_MSG_RESULT([yes]); $1="$$1 $2"], [AC_MSG_RESULT([no])])
  $3=$fos_saved_flags
])
AC_DEFUN([FOS_COMPILE_FLAG], [FOS_TRY_FLAG([$1], [$2], [CFLAGS])])
AC_DEFUN([FOS_LINK_FLAG], [FOS_TRY_FLAG([$1], [$2], [LDFLAGS])])
