TESTS += release/release.bats
EXTRA_DIST += release/release.bats release/program.c release/layout.awk release/members.py \
	release/1.0/benchmark-figures.txt release/1.0/benchmark.jsonl release/1.0/exports.txt \
	release/1.0/options.txt release/1.0/profile.heap release/1.0/statistics.json \
	release/1.0/suppressions.txt release/1.0/tcalloc.h
