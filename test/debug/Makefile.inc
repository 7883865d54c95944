debug_tests = debug/damage.bats debug/leaks.bats debug/names.bats debug/reports.bats \
	debug/suppressions.bats
TESTS += $(debug_tests) debug/programs.bats
VARIANT_TESTS += debug/damage.bats
EXTRA_DIST += $(debug_tests) debug/programs.bats debug/common.bash debug/table
EXTRA_DIST += debug/inlined.cc debug/plugin.c debug/server.c

check_PROGRAMS += debug/helper debug/errors debug/patterns
debug_helper_SOURCES = \
	debug/catch.c debug/catch.h debug/damage.c debug/leaks.c debug/modes.c debug/races.c \
	debug/altstack.c debug/host.c debug/stacks.c debug/traces.c debug/uring.c
debug_helper_SOURCES += debug/edges.c
# Reports must name lines, and find callers with no frame pointer to follow.
debug_helper_CFLAGS = $(AM_CFLAGS) -g -fomit-frame-pointer -fno-optimize-sibling-calls
debug_errors_SOURCES = debug/errors.cc debug/hazards.cc
debug_patterns_SOURCES = debug/patterns.c
debug_patterns_CPPFLAGS = $(AM_CPPFLAGS) -iquote $(top_srcdir)/src -iquote $(top_builddir)
debug_patterns_LDADD = $(LDADD) $(top_builddir)/src/libtcalloc-inner.la
debug_patterns_LDFLAGS = $(LTO_CFLAGS)
