TESTS += misuse/bad_free.bats misuse/debug_fill.bats
VARIANT_TESTS += misuse/bad_free.bats misuse/debug_fill.bats
EXTRA_DIST += misuse/bad_free.bats misuse/debug_fill.bats

check_PROGRAMS += misuse/helper
misuse_helper_SOURCES = \
	misuse/bad_pointer.c misuse/double_free.c misuse/fill.c misuse/races.c \
	misuse/release.c misuse/release.h
