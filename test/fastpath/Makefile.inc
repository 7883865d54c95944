TESTS += fastpath/fastpath.bats
VARIANT_TESTS += fastpath/fastpath.bats
EXTRA_DIST += fastpath/fastpath.bats

check_PROGRAMS += fastpath/trace
fastpath_trace_SOURCES = fastpath/trace.c
