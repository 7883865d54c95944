TESTS += command/command.bats
EXTRA_DIST += command/command.bats command/own_malloc.c
