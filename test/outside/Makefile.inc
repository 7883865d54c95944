outside_tests = outside/blocks.bats outside/cores.bats outside/failures.bats outside/manual.bats \
	outside/orders.bats outside/reading.bats
TESTS += $(outside_tests)
EXTRA_DIST += $(outside_tests) outside/checksum.py outside/common.bash outside/corefile.py \
	outside/confined.c outside/damage.py outside/fuzz.py outside/terminal.py

check_PROGRAMS += outside/server
outside_server_SOURCES = outside/server.cc
outside_server_LDADD =
