TESTS += release/release.bats
EXTRA_DIST += release/release.bats release/program.c release/layout.awk release/members.py \
	release/1.0 release/1.1
