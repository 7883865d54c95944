# shellcheck shell=bash disable=SC2154
# The programs here have the allocator linked in, under prefixed names.

# runs_on MACHINE OPTIONS COMMAND...: exits with 0, and says nothing on stderr.
runs_on() {
    run --separate-stderr timeout -k 5 "$TIME_LIMIT" \
        env MACHINE="$1" TCALLOC_OPTIONS="debug=0,$2" "${@:3}"
    ((status != STATUS_SKIPPED)) || skip "$output"
    [[ $status == 0 && -z $stderr ]] || fail "status $status from: $*" "${output##*$'\n'}" "$stderr"
}
