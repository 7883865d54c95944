#!/usr/bin/env bats
# Debian's PHP, which opens its extensions with RTLD_DEEPBIND.
# shellcheck disable=SC2154 # `run` sets $stderr
load ../harness/common
load php

setup() {
    find_php || skip "PHP is not installed"
}

@test "PHP and its extensions give what they give on glibc, by default and in debug mode" {
    expected=$("${PHP[@]}" "$BATS_TEST_DIRNAME/work.php")
    [[ $expected == "300 "*" root" ]] || fail "$expected"
    for options in "" debug; do
        # With 0, PHP's own values are our blocks too.
        for own_allocator in 1 0; do
            passes "$options" USE_ZEND_ALLOC=$own_allocator "${PHP[@]}" "$BATS_TEST_DIRNAME/work.php"
            equal "$output" "$expected"
        done
    done
}
