ports_tests = ports/aarch64.bats ports/musl.bats ports/targets.bats
LONG_TESTS += $(ports_tests)
EXTRA_DIST += $(ports_tests) ports/common.bash ports/packages.txt
EXTRA_DIST += ports/launcher.c
