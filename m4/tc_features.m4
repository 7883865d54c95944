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
