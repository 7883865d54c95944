# TC_FEATURES: the choices that a builder can make.
AC_DEFUN([TC_FEATURES], [
AC_ARG_WITH([arenas],
  [AS_HELP_STRING([--with-arenas=1|16], [the most arenas that a process can use (default 16)])],
  [], [with_arenas=16])
AS_CASE([$with_arenas], [1|16], [],
  [AC_MSG_ERROR([--with-arenas takes 1 or 16, not "$with_arenas"])])
AC_DEFINE_UNQUOTED([TC_MAX_ARENAS], [$with_arenas], [The most arenas that a process can use.])
AC_SUBST([MAX_ARENAS], [$with_arenas])

AC_ARG_ENABLE([debug-fill],
  [AS_HELP_STRING([--enable-debug-fill], [turn debug mode on by default])],
  [], [enable_debug_fill=no])
AS_CASE([$enable_debug_fill], [yes], [DEBUG_DEFAULT=1], [no], [DEBUG_DEFAULT=0],
  [AC_MSG_ERROR([--enable-debug-fill takes no value])])
AC_DEFINE_UNQUOTED([TC_DEBUG_DEFAULT], [$DEBUG_DEFAULT], [Whether debug mode is on by default.])
AC_SUBST([DEBUG_DEFAULT])
])

# TC_LIBRARY_DEPENDENCIES: liburcu's headers, and what the C library offers.
AC_DEFUN([TC_LIBRARY_DEPENDENCIES], [
AC_CHECK_HEADER([urcu/hlist.h], [],
  [AC_MSG_ERROR([liburcu's headers are needed to build (Debian: liburcu-dev)])])
AC_SEARCH_LIBS([pthread_mutex_consistent], [pthread])
AC_SEARCH_LIBS([dlopen], [dl])
AC_CHECK_HEADERS([sys/single_threaded.h])
AC_CHECK_FUNCS([on_exit])
tc_saved_ldflags=$LDFLAGS
LDFLAGS="$LDFLAGS -static-libgcc"
AC_CHECK_FUNCS([__frame_state_for])
LDFLAGS=$tc_saved_ldflags
])

# TC_COMMAND_LIBRARY(HEADER, LIBRARY, FUNCTION, PACKAGE)
AC_DEFUN([TC_COMMAND_LIBRARY], [
tc_found=no
AC_CHECK_HEADER([$1], [AC_CHECK_LIB([$2], [$3], [tc_found=yes])])
AS_IF([test $tc_found = yes], [COMMAND_LIBS="-l$2 $COMMAND_LIBS"],
  [tc_command_lacks="${tc_command_lacks:+$tc_command_lacks; }it needs lib$2 (Debian: $4)"])
])

# TC_COMMAND_DEPENDENCIES: the command is built if they are there. The library needs none of them.
AC_DEFUN([TC_COMMAND_DEPENDENCIES], [
AC_ARG_ENABLE([command],
  [AS_HELP_STRING([--enable-command], [fail unless the tcalloc command can be built])],
  [], [enable_command=auto])
COMMAND_LIBS=-lm
AS_IF([test "$enable_command" != no], [
  TC_COMMAND_LIBRARY([zlib.h], [z], [gzfwrite], [zlib1g-dev])
  TC_COMMAND_LIBRARY([gelf.h], [elf], [gelf_getnote], [libelf-dev])
  TC_COMMAND_LIBRARY([seccomp.h], [seccomp], [seccomp_load], [libseccomp-dev])])
AS_IF([test "$enable_command" = yes && test -n "$tc_command_lacks"],
  [AC_MSG_ERROR([cannot build the tcalloc command: $tc_command_lacks])])
AC_SUBST([COMMAND_LIBS])
AM_CONDITIONAL([BUILD_COMMAND], [test "$enable_command" != no && test -z "$tc_command_lacks"])
])
