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
    rm stripped.debug && mkfifo stripped.debug # opening it must not wait for a writer
    TIME_LIMIT=20 aborts debug ./stripped stale_write variable
    says '#0 +make_victim '
    rm -r .debug
    # libdw loads a library of that name in order to ask.
    aborts debug LD_DEBUG=libs DEBUGINFOD_URLS="file://$PWD" ./stripped stale_write variable
    says '#0 +\(.*/stripped\+0x'
    says 'find library=libdw'
    [[ $stderr != *libdebuginfod* ]] || fail "$stderr"
}

# Leaves first.so and other.so, which allocate in in_first() and in_other().
build_plugins() {
    for name in first other; do
        $TEST_CC -g -shared -fPIC -Wl,--build-id -DNAME="in_$name" -o "$name.so" \
            "$BATS_TEST_DIRNAME/plugin.c"
    done
}

# leak_of BYTES: the function and the module of the first frame of that leak.
leak_of() {
    grep -A1 "leak: $1 bytes" <<<"$stderr" |
        sed -nE 's/.*#0 +((\w+) .*plugin.c:11 )?\((.*)\+0x[0-9a-f]{4}\)$/\2 \3/p'
}

@test "a closed plugin's leak names it, and not the plugin that took its address" {
    build_plugins
    for unwinder in auto compiler; do
        succeeds "leaks,unwinder=$unwinder" "$HELPER" plugins_leak ./first.so ./other.so
        equal "$(leak_of 100), $(leak_of 200)" "in_first ./first.so, in_other ./other.so"
    done
}

@test "a plugin that is opened again has the same stacks" {
    build_plugins
    succeeds leaks "$HELPER" plugins_leak ./first.so ./other.so ./first.so ./other.so
    equal "$(leak_of 400), $(leak_of 600)" "in_first ./first.so, in_other ./other.so"
}

@test "a closed plugin whose file has gone, or has been built again, gets no wrong name" {
    build_plugins
    succeeds leaks "$HELPER" plugins_leak ./first.so first.so:gone.so ./other.so
    equal "$(leak_of 100), $(leak_of 200)" " ./first.so, in_other ./other.so"
    succeeds leaks "$HELPER" plugins_leak ./gone.so other.so:gone.so ./gone.so
    equal "$(leak_of 100), $(leak_of 200)" " ./gone.so, in_other ./gone.so"
}

@test "the report of a fault names a closed plugin too, in debug mode and under guards" {
    build_plugins
    for options in debug debug=0,guard=1; do
        aborts "$options" "$HELPER" plugin_block_freed_twice "$PWD/first.so" "$PWD/other.so"
        says '#0 +in_first .*plugin.c:11 \(.*/first.so\+0x'
    done
}
