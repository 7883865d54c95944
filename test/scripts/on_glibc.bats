#!/usr/bin/env bats
# A glibc that cannot be had never gives a pass. Nothing here uses the network.
load ../harness/common

ON_GLIBC=$TOP_SRCDIR/scripts/on-glibc

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export GLIBC_CACHE=$PWD/cache APT_CONFIG=$PWD/apt.conf
    mkdir -p cache lists/partial
    touch sources.list
    printf 'Dir::%s "%s";\n' Etc::SourceList "$PWD/sources.list" Etc::SourceParts /dev/null \
        Etc::Parts /dev/null State::Lists "$PWD/lists" Cache "$PWD" >apt.conf
}

# Gives apt an archive that calls itself Debian's, and has one small release.
use_small_archive() {
    command -v apt-get >/dev/null || skip "apt is not installed"
    local release=archive/dists/old packages
    packages=main/binary-$(dpkg --print-architecture)/Packages
    mkdir -p "$release/${packages%/*}"
    printf 'Package: none\nVersion: 1\nArchitecture: all\n' >"$release/$packages"
    printf 'Label: Debian\nCodename: old\nDate: %s\nSHA256:\n %s %s %s\n' "$(date -Ru)" \
        "$(sha256sum <"$release/$packages" | cut -d ' ' -f 1)" "$(wc -c <"$release/$packages")" \
        "$packages" >"$release/Release"
    echo "deb [trusted=yes] file:$PWD/archive old main" >sources.list
    apt-get -qq update
}

@test "a release that the machine's archive lacks is skipped, and leaves nothing behind" {
    use_small_archive
    run -"$STATUS_SKIPPED" "$ON_GLIBC" trixie touch ran
    [[ $output == "SKIP: the glibc of trixie: cannot fetch it"*"$PWD/archive"* ]]
    [[ ! -e ran ]]
    equal "$(ls -A cache)" ""
}

@test "so is any release on a machine with no Debian archive" {
    run -"$STATUS_SKIPPED" "$ON_GLIBC" trixie touch ran
    [[ ! -e ran ]]
}

@test "a cached release whose files do not take effect is a failure" {
    bwrap --dev-bind / / true || skip "cannot make a mount namespace"
    mkdir -p cache/trixie/files
    echo 9.99 >cache/trixie/version
    run -1 "$ON_GLIBC" trixie touch ran
    [[ $output == *"not 9.99"* && ! -e ran ]]
}

@test "./dev test counts such a release as skipped, not as passed" {
    # shellcheck disable=SC2016 # the inner shell expands it
    run -1 bash -c 'set -euo pipefail; ROOT=$TOP_SRCDIR; . "$ROOT/scripts/test.sh"
        need_packages() { :; }
        need_servers() { :; }
        run_tests trixie sid'
    equal "$(tail -n 2 <<<"$output")" $'2 skipped\n0 passed, 0 failed'
}
