AC_PREREQ([2.69])
AC_INIT([libtcalloc], [1.2.0])
AC_CONFIG_SRCDIR([include/tcalloc.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AC_CONFIG_HEADERS([config.h])
AC_CANONICAL_HOST
AM_INIT_AUTOMAKE([foreign subdir-objects -Wall -Werror])
AM_SILENT_RULES([yes])

TC_CHECK_TARGET
AC_PROG_CC
AC_PROG_CXX
AC_USE_SYSTEM_EXTENSIONS
AM_PROG_AR
LT_INIT
AM_CONDITIONAL([HAVE_SHARED], [test "$enable_shared" = yes])

TC_COMPILER_FLAGS
TC_FEATURES
TC_LIBRARY_DEPENDENCIES
TC_COMMAND_DEPENDENCIES
TC_TEST_DEPENDENCIES

AC_CONFIG_FILES([Makefile src/Makefile memcpy/Makefile tools/Makefile test/Makefile bench/Makefile
                 bench/memcpy/Makefile libtcalloc.spec tcalloc.pc memcpy/tcalloc-memcpy.pc])
AC_OUTPUT
AS_IF([test -n "$tc_command_lacks"], [AC_MSG_WARN([building no tcalloc command: $tc_command_lacks])])
