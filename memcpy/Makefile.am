AUTOMAKE_OPTIONS = nostdinc

# Shared only: a static program has no libc memcpy left to hand long copies to.
if HAVE_SHARED
lib_LTLIBRARIES = libtcalloc-memcpy.la
pkgconfig_DATA = tcalloc-memcpy.pc
endif
pkgconfigdir = $(libdir)/pkgconfig

libtcalloc_memcpy_la_SOURCES = memcpy.c short.h
libtcalloc_memcpy_la_DEPENDENCIES = ../src/libtcalloc.la
# Libtool is not told of libtcalloc, or it would link again at installation, to a fixed prefix.
libtcalloc_memcpy_la_LDFLAGS = -shared -no-undefined -Wl,-z,nodelete -Wl,-z,now \
	-Wl,../src/.libs/libtcalloc.so -version-info 1:2:0

AM_CPPFLAGS = -iquote $(top_srcdir)/src -iquote $(top_builddir) -iquote $(top_srcdir)/include
# -fno-builtin: or the compiler may turn these functions into calls to themselves.
AM_CFLAGS = -std=gnu11 $(WARN_CFLAGS) $(TUNE_CFLAGS) -fvisibility=hidden -fexceptions -fno-builtin
