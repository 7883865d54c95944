seam_tests = seam/bets.bats seam/faults.bats seam/gate.bats seam/huge_pages.bats \
	seam/machines.bats seam/sanitizers.bats
TESTS += $(seam_tests)
EXTRA_DIST += $(seam_tests) seam/closer.c seam/common.bash

# For programs that have the allocator linked in, with its internals in reach.
WHITE_BOX_CPPFLAGS = $(AM_CPPFLAGS) -iquote $(top_srcdir)/src -DTC_TESTING=1 -DTC_PREFIXED=1 \
	-fno-strict-aliasing
WHITE_BOX_LDADD = $(top_builddir)/src/libtcalloc-prefixed.a $(LDADD)

check_PROGRAMS += seam/helper seam/random
seam_helper_SOURCES = seam/addresses.c seam/faults.c seam/huge_pages.c seam/kernel.c seam/kernel.h
seam_helper_SOURCES += seam/bets.c seam/gate.c
seam_helper_CPPFLAGS = $(WHITE_BOX_CPPFLAGS)
seam_helper_LDADD = $(WHITE_BOX_LDADD)
seam_random_SOURCES = model/random.c model/shadow.c seam/kernel.c
seam_random_CPPFLAGS = $(WHITE_BOX_CPPFLAGS)
seam_random_LDADD = $(WHITE_BOX_LDADD)
