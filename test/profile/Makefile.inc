profile_tests = profile/files.bats profile/growth.bats profile/guards.bats profile/servers.bats \
	profile/shares.bats
TESTS += $(profile_tests)
EXTRA_DIST += $(profile_tests) profile/common.bash profile/planted.py

check_PROGRAMS += profile/helper
profile_helper_SOURCES = profile/api.h profile/blocks.c profile/dumps.c profile/faults.c \
	profile/growth.c profile/handlers.c profile/races.c profile/shares.c profile/stacks.c
profile_helper_CFLAGS = $(AM_CFLAGS) -g -fomit-frame-pointer -fno-optimize-sibling-calls

check_LTLIBRARIES += profile/narrow.la profile/wide.la
profile_narrow_la_SOURCES = profile/plugin.c
profile_narrow_la_CFLAGS = $(profile_helper_CFLAGS) -DFRAME=256
profile_narrow_la_LDFLAGS = $(PLUGIN_FLAGS)
profile_wide_la_SOURCES = profile/plugin.c
profile_wide_la_CFLAGS = $(profile_helper_CFLAGS) -DFRAME=1024
profile_wide_la_LDFLAGS = $(PLUGIN_FLAGS)

check_LTLIBRARIES += profile/planted.la
profile_planted_la_SOURCES = profile/planted.c
profile_planted_la_CFLAGS = $(profile_helper_CFLAGS)
profile_planted_la_LDFLAGS = $(PLUGIN_FLAGS)
