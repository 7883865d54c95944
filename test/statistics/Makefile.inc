statistics_tests = statistics/statistics.bats statistics/walk.bats
TESTS += $(statistics_tests)
VARIANT_TESTS += $(statistics_tests)
EXTRA_DIST += $(statistics_tests) statistics/common.bash statistics/prometheus.py

check_PROGRAMS += statistics/helper
statistics_helper_SOURCES = \
	statistics/footprint.c statistics/history.c statistics/statistics.c statistics/walk.c
