AUTOMAKE_OPTIONS = nostdinc

lib_LTLIBRARIES = libtcalloc-memcpy.la
libtcalloc_memcpy_la_SOURCES = memcpy.c short.h
libtcalloc_memcpy_la_LIBADD = ../src/libtcalloc.la
# Shared only: a static program has no libc memcpy left to hand long copies to.
libtcalloc_memcpy_la_LDFLAGS = -shared -no-undefined -Wl,-z,nodelete -Wl,-z,now -version-info 0:0:0

AM_CPPFLAGS = -iquote $(top_srcdir)/src -iquote $(top_builddir) -iquote $(top_srcdir)/include
# -fno-builtin: or the compiler may turn these functions into calls to themselves.
AM_CFLAGS = -std=gnu11 $(WARN_CFLAGS) $(TUNE_CFLAGS) -fvisibility=hidden -fexceptions -fno-builtin

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = tcalloc-memcpy.pc
