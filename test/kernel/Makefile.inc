kernel_tests = kernel/bets.bats kernel/faults.bats kernel/huge_pages.bats kernel/machines.bats
kernel_tests += kernel/giving_back.bats kernel/moves.bats
TESTS += $(kernel_tests)
EXTRA_DIST += $(kernel_tests) kernel/common.bash

# For programs that have the allocator linked in, with its internals in reach.
WHITE_BOX_CPPFLAGS = $(AM_CPPFLAGS) -iquote $(top_srcdir)/src -DTC_TESTING=1 -DTC_PREFIXED=1 \
	-fno-strict-aliasing
WHITE_BOX_LDADD = $(top_builddir)/src/libtcalloc-prefixed.a $(LDADD)

check_PROGRAMS += kernel/helper kernel/random
kernel_helper_SOURCES = kernel/addresses.c kernel/faults.c kernel/huge_pages.c kernel/bets.c
kernel_helper_SOURCES += kernel/kernel.c kernel/kernel.h kernel/moves.c kernel/sweep.c kernel/sweep.h
kernel_helper_SOURCES += kernel/giving_back.c model/shadow.c
kernel_helper_CPPFLAGS = $(WHITE_BOX_CPPFLAGS)
kernel_helper_LDADD = $(WHITE_BOX_LDADD)
kernel_random_SOURCES = model/random.c model/shadow.c kernel/kernel.c
kernel_random_CPPFLAGS = $(WHITE_BOX_CPPFLAGS)
kernel_random_LDADD = $(WHITE_BOX_LDADD)
