TESTS += abi/functions.abi abi/operators.abi abi/cxx_runtime.bats abi/reports.bats
VARIANT_TESTS += abi/functions.abi abi/operators.abi
EXTRA_DIST += abi/cxx_runtime.bats abi/reports.bats

# Each of these tests links its own programs.
TESTS += abi/cxx_linking.bats
VARIANT_TESTS += abi/cxx_linking.bats
EXTRA_DIST += abi/cxx_linking.bats abi/addresses.cc abi/catches.cc abi/one_form.cc abi/replaces_all.cc

check_PROGRAMS += abi/functions.abi abi/operators.abi abi/helper abi/replaced
abi_functions_abi_SOURCES = \
	abi/suite.h abi/aligned.c abi/allocate.c abi/control.c abi/mallinfo.c abi/realloc.c \
	abi/symbols.c
abi_functions_abi_LDADD = -lcriterion $(LDADD)
abi_operators_abi_SOURCES = abi/operators.cc
abi_operators_abi_LDADD = -lcriterion $(LDADD)
abi_helper_SOURCES = abi/late_cxx.c abi/reports.c
abi_replaced_SOURCES = abi/replaced.cc

check_LTLIBRARIES += abi/cxx_plugin.la
abi_cxx_plugin_la_SOURCES = abi/cxx_plugin.cc
abi_cxx_plugin_la_LDFLAGS = $(PLUGIN_FLAGS)
