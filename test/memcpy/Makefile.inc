memcpy_tests = memcpy/bounds.bats memcpy/memcpy.bats
TESTS += $(memcpy_tests)
VARIANT_TESTS += memcpy/bounds.bats
EXTRA_DIST += $(memcpy_tests) memcpy/common.bash memcpy/overflow.c

check_PROGRAMS += memcpy/helper
memcpy_helper_SOURCES = memcpy/bounds.c memcpy/copies.c
