TESTS += packaging/install.bats packaging/library.bats packaging/layers.bats
EXTRA_DIST += \
	packaging/install.bats packaging/library.bats packaging/layers.bats packaging/exports.txt \
	packaging/every_function.c packaging/never_names_malloc.cc
