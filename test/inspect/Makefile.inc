inspect_tests = inspect/blocks.bats inspect/cores.bats inspect/failures.bats inspect/holders.bats \
	inspect/lost.bats inspect/manual.bats inspect/orders.bats inspect/page.bats \
	inspect/profiles.bats inspect/reading.bats
TESTS += $(inspect_tests)
EXTRA_DIST += $(inspect_tests) inspect/browser.py inspect/checksum.py inspect/common.bash \
	inspect/confined.c inspect/corefile.py inspect/damage.py inspect/dominators.c \
	inspect/extension.c inspect/fuzz.py inspect/moved_text.c inspect/terminal.py

check_PROGRAMS += inspect/server
inspect_server_SOURCES = inspect/server.cc
inspect_server_LDADD =

check_PROGRAMS += inspect/keeper
inspect_keeper_SOURCES = inspect/keeper.c
inspect_keeper_LDADD =
