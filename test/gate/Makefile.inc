TESTS += gate/gate.bats
EXTRA_DIST += gate/.clang-tidy gate/gate.bats

check_PROGRAMS += gate/helper
gate_helper_SOURCES = gate/gate.c kernel/kernel.c
gate_helper_CPPFLAGS = $(WHITE_BOX_CPPFLAGS)
gate_helper_LDADD = $(WHITE_BOX_LDADD)
