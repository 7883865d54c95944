options_tests = options/glibc.bats options/parsing.bats options/stats.bats options/steering.bats
options_tests += options/running.bats options/soft_limit.bats
TESTS += $(options_tests)
VARIANT_TESTS += options/parsing.bats options/stats.bats
EXTRA_DIST += $(options_tests) options/common.bash

check_PROGRAMS += options/helper
options_helper_SOURCES = \
	options/caches.c options/glibc.c options/limit.c options/purge.c options/stats.c
options_helper_SOURCES += options/options.h options/running.c options/soft_limit.c
