heaps_tests = heaps/heaps.bats heaps/misuse.bats heaps/moving.bats
TESTS += $(heaps_tests)
EXTRA_DIST += heaps/common.bash heaps/table.c $(heaps_tests)

check_PROGRAMS += heaps/helper heaps/random
heaps_helper_SOURCES = \
	heaps/calls.c heaps/fork.c heaps/heaps.h heaps/memory.c heaps/misuse.c heaps/views.c
heaps_random_SOURCES = heaps/heaps.h heaps/random.c
