AUTOMAKE_OPTIONS = nostdinc

# The kernel maps code 64 KiB at a time. So what most programs never run is linked side by side:
# eight whole layers, and the rare_sources of the others. The little that start-up calls there is
# TC_COLD, which puts it elsewhere.
rare_sources =
sources = $(rare_sources)
include user/Makefile.inc
include trace/Makefile.inc
include fault/Makefile.inc
include sample/Makefile.inc
include debug/Makefile.inc
include leak/Makefile.inc
include stats/Makefile.inc
include compat/Makefile.inc

include base/Makefile.inc
include sys/Makefile.inc
include meta/Makefile.inc
include span/Makefile.inc
include arena/Makefile.inc
include cache/Makefile.inc
include heap/Makefile.inc
include block/Makefile.inc
include outside/Makefile.inc
include api/Makefile.inc

# -iquote, so that src/sys cannot hide a system header.
AM_CPPFLAGS = -iquote $(srcdir) -iquote $(top_builddir) -iquote $(top_srcdir)/include
# -fexceptions: std::bad_alloc passes through our frames.
# -fno-strict-aliasing: liburcu's hlist writes a list's head as if it were a node.
# -fPIC: so that the archive can go into a shared object. Libtool still tells the two by -DPIC.
# -fno-builtin-*: or the compiler turns malloc and memset, inside calloc, into a call to calloc.
AM_CFLAGS = -std=gnu11 -pthread $(WARN_CFLAGS) $(TUNE_CFLAGS) -fvisibility=hidden -fexceptions \
	-fno-strict-aliasing -fPIC \
	-fno-builtin-malloc -fno-builtin-calloc -fno-builtin-realloc -fno-builtin-free
# initfirst: see api/early.h.
# nodelete: a thread's exit calls into the library, even after dlclose.
# now: binding a symbol lazily would run the dynamic linker under one of our locks.
# static-libgcc: a private unwinder, which takes no lock whatever frames a JIT registers.
# noseparate-code: or reading one constant maps the unwind tables too.
shared_ldflags = -no-undefined -Wl,-z,initfirst -Wl,-z,nodelete -Wl,-z,now -Wc,-static-libgcc \
	-Wl,-z,noseparate-code \
	-Wl,--version-script=$(srcdir)/outside/hidden.map $(INTERPOSE_LDFLAGS)

lib_LTLIBRARIES = libtcalloc.la
libtcalloc_la_SOURCES = $(sources)
libtcalloc_la_LDFLAGS = $(shared_ldflags) -version-info 3:0:2

# For the command: the same objects, less those that would become its malloc.
noinst_LTLIBRARIES = libtcalloc-inner.la
libtcalloc_inner_la_SOURCES =
libtcalloc_inner_la_DEPENDENCIES = $(libtcalloc_la_OBJECTS)
libtcalloc_inner_la_LIBADD = $$(printf '%s\n' $(libtcalloc_la_OBJECTS) | sed '/^api/d;/^compat/d')

# Not libtool's, so that it is installed even with --disable-static.
lib_LIBRARIES = libtcalloc-keep.a
libtcalloc_keep_a_SOURCES = api/keep.c
libtcalloc_keep_a_CFLAGS = $(AM_CFLAGS)
# Automake's default draws a warning from ar.
ARFLAGS = cr

# For tests: with assertions; and the same under prefixed names, with its internals in reach.
# "make check CHECKED_LIBRARY= PREFIXED_LIBRARY=" leaves them out, for tests that can do without.
CHECKED_LIBRARY = libtcalloc-checked.la
PREFIXED_LIBRARY = libtcalloc-prefixed.a

check_LTLIBRARIES = $(CHECKED_LIBRARY)
libtcalloc_checked_la_SOURCES = $(sources)
libtcalloc_checked_la_CPPFLAGS = $(AM_CPPFLAGS) -DTC_TESTING=1
libtcalloc_checked_la_LIBTOOLFLAGS = --tag=disable-static
libtcalloc_checked_la_LDFLAGS = $(shared_ldflags) -rpath $(abs_builddir) -shared -avoid-version

check_LIBRARIES = $(PREFIXED_LIBRARY)
libtcalloc_prefixed_a_SOURCES = $(sources)
libtcalloc_prefixed_a_CPPFLAGS = $(AM_CPPFLAGS) -DTC_TESTING=1 -DTC_PREFIXED=1
