#!/usr/bin/env bats
# Debian's PHP, which opens its extensions with RTLD_DEEPBIND.
# shellcheck disable=SC2154 # `run` sets $stderr
load ../harness/common

# Where ./dev unpacks PHP, on a machine that lacks it.
PATH=$TOP_SRCDIR/build/servers/usr/bin:$PATH

# Sets PHP to a command that loads every extension that there is.
setup() {
    local program extension
    program=$(command -v php8.2) || skip "PHP is not installed"
    PHP=("$program" -n)
    # Some need an earlier one, which this order gives them.
    for extension in "${program%/bin/*}"/lib/php/20220829/{pdo,xml,dom,[!x]*,xml?*,xsl}.so; do
        [[ ${PHP[*]} == *"=$extension"* || $extension == */opcache.so ]] ||
            PHP+=(-d "extension=$extension")
    done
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
