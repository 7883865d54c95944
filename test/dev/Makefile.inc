TESTS += dev/packages.bats
EXTRA_DIST += dev/packages.bats dev/mock
