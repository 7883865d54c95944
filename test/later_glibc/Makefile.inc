EXTRA_DIST += later_glibc/version.bats

GLIBC_TESTS += \
	later_glibc/version.bats abi/functions.abi abi/operators.abi abi/cxx_runtime.bats \
	abi/reports.bats $(process_tests) debug/leaks.bats debug/names.bats programs/programs.bats

check_PROGRAMS += later_glibc/helper
later_glibc_helper_SOURCES = later_glibc/version.c
