TESTS += limits/limits.bats limits/membarrier.bats
EXTRA_DIST += limits/limits.bats limits/membarrier.bats

check_PROGRAMS += limits/helper
limits_helper_SOURCES = limits/address_space.c limits/faults.c \
	limits/growth.c limits/locked.c limits/seccomp.c
