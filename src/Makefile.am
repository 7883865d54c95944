# The layers, lowest first. Each includes only itself and those before it.
sources =

sources += base/assert.h base/atomic.h base/bits.h base/compiler.h base/urcu.h

sources += sys/clock.c sys/clock.h sys/lock.c sys/lock.h sys/log.c sys/log.h sys/memory.c
sources += sys/memory.h sys/options.c sys/options.h sys/options_glibc.c sys/options_parse.c
sources += sys/sharing.c sys/sharing.h sys/syscall.h sys/text.c sys/text.h sys/words.c
sources += sys/words.h

sources += meta/classes.c meta/classes.h meta/pagemap.c meta/pagemap.h meta/records.c
sources += meta/records.h meta/slabmap.h meta/tables.c meta/tables.h

sources += span/audit.c span/audit.h span/density.c span/density.h span/fresh.c span/fresh.h
sources += span/huge.c span/huge.h span/lists.c span/lists.h span/policy.h span/purge.c
sources += span/purge.h span/resident.c span/resident.h span/space.c span/space.h span/span.h
sources += span/supply.c span/supply.h

sources += arena/arena.c arena/arena.h arena/audit.c arena/audit.h arena/flush.c arena/refill.c
sources += arena/shelf.c arena/shelf.h arena/slab.c arena/slab.h arena/sweep.c

sources += cache/bins.c cache/budget.c cache/budget.h cache/cache.h cache/medium.c cache/medium.h
sources += cache/policy.h cache/threads.c cache/threads.h

sources += heap/alloc.c heap/block.c heap/block.h heap/fast.c heap/fast.h heap/heap.c heap/heap.h
sources += heap/misuse.c heap/misuse.h heap/purger.c heap/purger.h heap/resize.c heap/stats.c
sources += heap/stats.h heap/upkeep.c heap/upkeep.h

sources += api/aligned.c api/control.c api/cxx.c api/cxx.h api/delete.c api/fork.c api/malloc.c
sources += api/names.h api/new.c api/operator.h api/slow.c api/slow.h api/startup.c api/startup.h
sources += api/tcalloc.c

AM_CPPFLAGS = -I$(top_srcdir)/include
# -fexceptions: std::bad_alloc passes through our frames.
# -fno-builtin-*: or the compiler turns malloc and memset, inside calloc, into a call to calloc.
AM_CFLAGS = -std=gnu11 -pthread $(WARN_CFLAGS) $(TUNE_CFLAGS) -fvisibility=hidden -fexceptions \
	-fno-builtin-malloc -fno-builtin-calloc -fno-builtin-realloc -fno-builtin-free
# nodelete: a thread's exit calls into the library, even after dlclose.
# now: binding a symbol lazily would run the dynamic linker under one of our locks.
shared_ldflags = -no-undefined -Wl,-z,nodelete -Wl,-z,now

lib_LTLIBRARIES = libtcalloc.la
libtcalloc_la_SOURCES = $(sources)
libtcalloc_la_LDFLAGS = $(shared_ldflags) -version-info 0:0:0

# For tests: with assertions; and the same under prefixed names, with its internals in reach.
check_LTLIBRARIES = libtcalloc-checked.la libtcalloc-prefixed.la
libtcalloc_checked_la_SOURCES = $(sources)
libtcalloc_checked_la_CPPFLAGS = $(AM_CPPFLAGS) -DTC_TESTING=1
libtcalloc_checked_la_LDFLAGS = $(shared_ldflags) -rpath $(abs_builddir) -shared -avoid-version
libtcalloc_prefixed_la_SOURCES = $(sources)
libtcalloc_prefixed_la_CPPFLAGS = $(AM_CPPFLAGS) -DTC_TESTING=1 -DTC_PREFIXED=1
libtcalloc_prefixed_la_LDFLAGS = -static
