# TC_TRY_FLAG(VARIABLE, FLAG, [IF-REFUSED]): append FLAG to VARIABLE if the compiler takes it.
AC_DEFUN([TC_TRY_FLAG], [
AC_MSG_CHECKING([whether $CC accepts $2])
tc_saved_cflags=$CFLAGS
CFLAGS="$CFLAGS -Werror $2"
AC_LINK_IFELSE([AC_LANG_PROGRAM()], [tc_flag_ok=yes], [tc_flag_ok=no])
CFLAGS=$tc_saved_cflags
AC_MSG_RESULT([$tc_flag_ok])
AS_IF([test $tc_flag_ok = yes], [$1="$$1 $2"], [$3])
])

# TC_COMPILER_FLAGS: WARN_CFLAGS for all code and TUNE_CFLAGS for the library.
# The user's CFLAGS are left alone.
AC_DEFUN([TC_COMPILER_FLAGS], [
WARN_CFLAGS="-Wall -Wextra -Wshadow -Wundef"
AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AS_IF([test "x$enable_werror" = xyes], [WARN_CFLAGS="$WARN_CFLAGS -Werror"])
AC_SUBST([WARN_CFLAGS])

# Skylake and its relatives cannot cache a decoded branch that touches a 32-byte boundary.
TUNE_CFLAGS=
TC_TRY_FLAG([TUNE_CFLAGS], [-mbranches-within-32B-boundaries],
  [TC_TRY_FLAG([TUNE_CFLAGS], [-Wa,-mbranches-within-32B-boundaries])])
AC_SUBST([TUNE_CFLAGS])
])
