#!/usr/bin/env bats
# The names in reports: of stripped programs, and of plugins that have been closed.
# shellcheck disable=SC2154 # `run` sets $stderr
load common

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# strip_helper: leaves ./stripped, which is linked to ./stripped.debug.
strip_helper() {
    objcopy --only-keep-debug "$HELPER" stripped.debug
    objcopy --strip-all --add-gnu-debuglink=stripped.debug "$HELPER" stripped
}

@test "a stripped program gets names and lines from the file that its debug link names" {
    strip_helper
    line=$(grep -n 'victim = malloc' "$BATS_TEST_DIRNAME/traces.c" | cut -d: -f1)
    aborts debug ./stripped stale_write variable
    says "#0 +make_victim .*traces.c:$line \(.*/stripped\+0x"
    mkdir .debug elsewhere
    mv stripped.debug .debug
    ln -s ../stripped elsewhere/link
    aborts debug elsewhere/link stale_write variable
    says "#0 +make_victim .*traces.c:$line \(.*/stripped\+0x"
}

@test "a debug file from another build is passed over, and no server is asked for one" {
    strip_helper
    mkdir .debug
    cp stripped.debug .debug
    objcopy --redefine-sym make_victim=impostor stripped.debug
    aborts debug ./stripped stale_write variable
    says '#0 +make_victim '
    rm -r .debug
    # libdw loads a library of that name in order to ask.
    aborts debug LD_DEBUG=libs DEBUGINFOD_URLS="file://$PWD" ./stripped stale_write variable
    says '#0 +\(.*/stripped\+0x'
    says 'find library=libdw'
    [[ $stderr != *libdebuginfod* ]] || fail "$stderr"
}
