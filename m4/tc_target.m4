# TC_REFUSE_TARGET(WHAT): stop, saying what was found instead of a supported target.
AC_DEFUN([TC_REFUSE_TARGET], [AC_MSG_ERROR(
  [libtcalloc needs 64-bit, little-endian Linux on x86-64 or aarch64, but $1])])

# TC_CHECK_TARGET: stop on a system that the allocator cannot serve. It only preprocesses, so
# that it can come before AC_PROG_CC, which fails obscurely where a target's libraries are missing.
AC_DEFUN([TC_CHECK_TARGET], [
AS_CASE([$host_cpu-$host_os],
  [*x32 | *ilp32], [TC_REFUSE_TARGET([the target is $host])],
  [x86_64-linux* | aarch64-linux*], [],
  [TC_REFUSE_TARGET([the target is $host])])

# Flags such as -m32 change the target and leave its name. AC_PROG_CC reports a missing compiler.
tc_compiler="${CC:-${host_alias:+$host_alias-}gcc}${CFLAGS:+ $CFLAGS}"
tc_fault=`$tc_compiler -E -x c - 2>/dev/null <<TC_END | sed -n 's/^tc_fault //p'
@%:@if !defined __LP64__
tc_fault has 32-bit pointers or longs
@%:@elif !defined __linux__
tc_fault is for another system
@%:@elif !defined __x86_64__ && !defined __aarch64__
tc_fault is for another processor
@%:@elif __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
tc_fault is big-endian
@%:@endif
TC_END
`
AS_IF([test -n "$tc_fault"], [TC_REFUSE_TARGET([the code from '$tc_compiler' $tc_fault])])
])
