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

# TC_LTO_FLAGS: move -flto from CFLAGS to LTO_CFLAGS, and to libtool's flags for shared objects.
# The archive must be machine code. Optimised together with a program, its state would be in
# reach of a compiler that assumes that malloc and free change nothing that the program can see.
AC_DEFUN([TC_LTO_FLAGS], [
LTO_CFLAGS=
tc_other_cflags=
for tc_flag in $CFLAGS; do
  AS_CASE([$tc_flag],
    [-flto* | -fno-lto], [LTO_CFLAGS="$LTO_CFLAGS $tc_flag"],
    [tc_other_cflags="$tc_other_cflags $tc_flag"])
done
AS_IF([test -n "$LTO_CFLAGS"], [CFLAGS=$tc_other_cflags])
lt_prog_compiler_pic="$lt_prog_compiler_pic$LTO_CFLAGS"
AC_SUBST([LTO_CFLAGS])
])

# TC_COMPILER_FLAGS: WARN_CFLAGS for all code; TUNE_CFLAGS and INTERPOSE_LDFLAGS for the library.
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

# A program may replace operator new and delete, so -Bsymbolic-functions must not bind them.
INTERPOSE_LDFLAGS=
TC_TRY_FLAG([INTERPOSE_LDFLAGS], [-Wl,--export-dynamic-symbol=_Z*],
  [TC_TRY_FLAG([INTERPOSE_LDFLAGS], [-Wl,--dynamic-list-cpp-new])])
AC_SUBST([INTERPOSE_LDFLAGS])

TC_LTO_FLAGS
])
