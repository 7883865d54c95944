scripts_tests = scripts/folders.bats scripts/on_glibc.bats scripts/packages.bats
TESTS += $(scripts_tests)
EXTRA_DIST += $(scripts_tests) scripts/mock
