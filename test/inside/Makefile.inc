inside_heap_tests = inside/bounds.bats inside/statistics.bats inside/walk.bats
inside_tests = inside/command.bats inside/memcpy.bats $(inside_heap_tests)
TESTS += $(inside_tests)
VARIANT_TESTS += $(inside_heap_tests)
EXTRA_DIST += $(inside_tests) inside/common.bash inside/overflow.c inside/own_malloc.c

check_PROGRAMS += inside/helper
inside_helper_SOURCES = \
	inside/bounds.c inside/copies.c inside/footprint.c inside/inside.h inside/statistics.c \
	inside/walk.c
inside_helper_SOURCES += inside/history.c
EXTRA_DIST += inside/prometheus.py
