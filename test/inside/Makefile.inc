inside_tests = inside/command.bats inside/memcpy.bats inside/statistics.bats
TESTS += $(inside_tests)
VARIANT_TESTS += inside/statistics.bats
EXTRA_DIST += $(inside_tests) inside/overflow.c

check_PROGRAMS += inside/helper
inside_helper_SOURCES = inside/bounds.c inside/copies.c inside/inside.h inside/statistics.c \
	inside/walk.c
