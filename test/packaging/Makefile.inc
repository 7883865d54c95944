packaging_tests = \
	packaging/flags.bats packaging/install.bats packaging/layers.bats \
	packaging/library.bats packaging/manual.bats packaging/tarball.bats packaging/use.bats
TESTS += $(packaging_tests)
LONG_TESTS += packaging/debuggers.bats
VARIANT_TESTS += packaging/flags.bats packaging/library.bats packaging/use.bats abi/cxx_runtime.bats
EXTRA_DIST += $(packaging_tests) packaging/debuggers.bats \
	packaging/CMakeLists.txt packaging/common.bash packaging/every_function.c \
	packaging/extension.c packaging/extension.cc packaging/exports.txt \
	packaging/exports-memcpy.txt packaging/mistakes.c \
	packaging/meson.build packaging/never_names_malloc.cc packaging/app.rs

# "make check" tries an installation of its own; this tries the one that "make install" made.
installcheck-local:
	$(MAKE) $(AM_MAKEFLAGS) check-TESTS TESTS=packaging/use.bats INSTALLED=yes LONG=yes \
		check_PROGRAMS= check_LTLIBRARIES=
