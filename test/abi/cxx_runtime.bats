#!/usr/bin/env bats
# The C++ operators in programs that do not simply link libstdc++.
load ../harness/common

late_cxx() {
    for scope in local global; do
        passes_on_both "" "$BIN/abi/helper" late_cxx "$BIN/abi/.libs/cxx_plugin.so" "$scope" "$1"
    done
}

@test "new throws bad_alloc when libstdc++ arrives by dlopen" {
    late_cxx fails_without_a_handler
}

@test "new finds the handler when libstdc++ arrives by dlopen" {
    late_cxx fails_with_a_throwing_handler
}

@test "a program's own plain new and delete serve the sized, array and nothrow forms" {
    passes_on_both "" "$BIN/abi/replaced"
}
