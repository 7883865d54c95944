TESTS += glibc/fetch.bats
EXTRA_DIST += glibc/fetch.bats glibc/version.bats

GLIBC_TESTS += \
	glibc/version.bats abi/functions.abi abi/operators.abi abi/cxx_runtime.bats abi/reports.bats \
	$(process_tests) debug/leaks.bats debug/names.bats programs/programs.bats

check_PROGRAMS += glibc/helper
glibc_helper_SOURCES = glibc/version.c
