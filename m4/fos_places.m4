# An installed copy holds no whole path, so it can be moved: programs find libfoschia from their own
# folder, and the rest is found from libfoschia's.

# FOS_FOLDER(NAME) gives a folder such as libdir, with the variables in it expanded.
AC_DEFUN([FOS_FOLDER], [$(
  test "x$prefix" != xNONE || prefix=$ac_default_prefix
  test "x$exec_prefix" != xNONE || exec_prefix=$prefix
  fos_folder=$$1
  for fos_depth in 1 2 3 4 5 6; do eval "fos_folder=\"$fos_folder\""; done
  echo "$fos_folder")])

# FOS_WAY(VARIABLE, FROM, TO) substitutes the relative path between two folders.
AC_DEFUN([FOS_WAY], [
  $1=$(realpath --canonicalize-missing --relative-to="FOS_FOLDER([$2])" "FOS_FOLDER([$3])")
  AC_SUBST([$1])
])

# It comes before LT_INIT.
AC_DEFUN([FOS_PLACES], [
  FOS_WAY([LIB_TO_BIN], [libdir], [bindir])
  FOS_WAY([LIB_TO_DATA], [libdir], [datadir])
  FOS_WAY([LIB_TO_INCLUDE], [libdir], [includedir])
  FOS_WAY([BIN_TO_LIB], [bindir], [libdir])
  # Libtool then takes libdir for one of the loader's own folders, and writes it into no file.
  : "${LT_SYS_LIBRARY_PATH=FOS_FOLDER([libdir]):}"
])
