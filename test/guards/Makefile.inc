guards_tests = guards/growth.bats guards/guards.bats guards/servers.bats
TESTS += $(guards_tests)
EXTRA_DIST += $(guards_tests) guards/common.bash guards/planted.py

check_PROGRAMS += guards/helper
guards_helper_SOURCES = \
	guards/count.c guards/faults.c guards/growth.c guards/handlers.c profile/blocks.c
guards_helper_CFLAGS = $(profile_helper_CFLAGS)

check_LTLIBRARIES += guards/narrow.la guards/wide.la
guards_narrow_la_SOURCES = guards/plugin.c
guards_narrow_la_CFLAGS = $(profile_helper_CFLAGS) -DFRAME=256
guards_narrow_la_LDFLAGS = $(PLUGIN_FLAGS)
guards_wide_la_SOURCES = guards/plugin.c
guards_wide_la_CFLAGS = $(profile_helper_CFLAGS) -DFRAME=1024
guards_wide_la_LDFLAGS = $(PLUGIN_FLAGS)

check_LTLIBRARIES += guards/planted.la
guards_planted_la_SOURCES = guards/planted.c
guards_planted_la_CFLAGS = $(profile_helper_CFLAGS)
guards_planted_la_LDFLAGS = $(PLUGIN_FLAGS)
