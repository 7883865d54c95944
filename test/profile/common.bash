# shellcheck shell=bash disable=SC2034,SC2154
# What the tests of the profile and the guards share.
load ../harness/common

HELPER=$BIN/profile/helper

setup() {
    skip_in_debug_build
    PREFIX=$BATS_TEST_TMPDIR/out/p
    mkdir "${PREFIX%/*}"
}

# The numbers of the files written, in order. Anything else but a peak shows by its name.
files_written() {
    find "${PREFIX%/*}" -type f ! -name '*.peak' -printf '%f\n' | sed -E 's/^p\.[0-9]+\.([0-9]+)\.heap$/\1/' |
        sort -n | xargs
}

# profile_from_end N: the path of the last file for 1, the one before it for 2.
profile_from_end() {
    printf '%s\n' "$PREFIX".*.heap | sort -V | tail -n "$1" | head -n 1
}

# within ACTUAL EXPECTED PERCENT
within() {
    awk -v a="$1" -v e="$2" -v p="$3" 'BEGIN { exit (a - e) ^ 2 > (e * p / 100) ^ 2 }' ||
        fail "${4-} is '$1', not within $3% of $2"
}
