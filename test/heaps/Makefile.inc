heaps_tests = heaps/heaps.bats heaps/misuse.bats heaps/moving.bats
TESTS += $(heaps_tests)
EXTRA_DIST += heaps/common.bash heaps/table.c $(heaps_tests)

check_PROGRAMS += heaps/helper heaps/owners heaps/random
heaps_helper_SOURCES = \
	heaps/calls.c heaps/fork.c heaps/heaps.h heaps/memory.c heaps/misuse.c heaps/stepped.c \
	heaps/views.c
heaps_owners_SOURCES = heaps/owners.c heaps/slots.c heaps/slots.h support/stall.c
heaps_owners_LDADD = $(LDADD) -lrt
heaps_random_SOURCES = heaps/random.c heaps/slots.c heaps/slots.h
