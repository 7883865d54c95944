TESTS += sanitizers/sanitizers.bats
EXTRA_DIST += sanitizers/.clang-tidy sanitizers/closer.c sanitizers/sanitizers.bats
