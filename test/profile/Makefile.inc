profile_tests = profile/files.bats profile/shares.bats
TESTS += $(profile_tests)
EXTRA_DIST += $(profile_tests) profile/common.bash

check_PROGRAMS += profile/helper
profile_helper_SOURCES = profile/api.h profile/blocks.c profile/dumps.c profile/races.c \
	profile/shares.c profile/stacks.c guards/faults.c
profile_helper_CFLAGS = $(AM_CFLAGS) -g -fomit-frame-pointer -fno-optimize-sibling-calls
