inspect_tests = inspect/blocks.bats inspect/cores.bats inspect/failures.bats inspect/manual.bats \
	inspect/orders.bats inspect/reading.bats
TESTS += $(inspect_tests)
EXTRA_DIST += $(inspect_tests) inspect/checksum.py inspect/common.bash inspect/corefile.py \
	inspect/confined.c inspect/damage.py inspect/fuzz.py inspect/terminal.py

check_PROGRAMS += inspect/server
inspect_server_SOURCES = inspect/server.cc
inspect_server_LDADD =
