# TC_CHECK_TARGET: stop on a system that the allocator cannot serve.
AC_DEFUN([TC_CHECK_TARGET], [
AC_CHECK_SIZEOF([void *])
AS_CASE([$host_cpu-$host_os-$ac_cv_sizeof_void_p],
  [x86_64-linux*-8 | aarch64-linux*-8], [],
  [AC_MSG_ERROR([libtcalloc supports 64-bit Linux on x86-64 and aarch64 only; this target is $host])])
])
