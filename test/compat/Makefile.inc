compat_tests = compat/extension.bats compat/gperftools.bats compat/jemalloc.bats \
	compat/linking.bats compat/malloc_conf.bats compat/promises.bats \
	compat/second_heap.bats compat/servers.bats
TESTS += $(compat_tests)
EXTRA_DIST += $(compat_tests) compat/bind.bash compat/common.bash compat/extension.cc \
	compat/extension.h

check_PROGRAMS += compat/helper compat/gperftools
compat_helper_SOURCES = compat/answers.c compat/controls.c compat/foreign.h compat/promises.c \
	compat/sequences.c
compat_gperftools_SOURCES = compat/gperftools.cc
