#!/usr/bin/env bats
# What ./dev installs, on a copy of the scripts with mocks for apt, dpkg and the build.
# shellcheck disable=SC2154 # `run` sets $stderr
load ../harness/common

setup() {
    export MACHINE=$BATS_TEST_TMPDIR
    mkdir "$MACHINE"/{bin,tree}
    touch "$MACHINE"/{calls,installed}
    cd "$TOP_SRCDIR" || return
    find dev scripts bench test \( -path 'scripts/*' -o -path dev -o -name 'packages*.txt' \) \
        -type f -exec cp --parents -t "$MACHINE/tree" {} +
    cd "$MACHINE/tree" || return
    chmod -R u+w .
    mkdir -p build/release/tools
    for program in ../bin/{apt-get,dpkg-query,dpkg-deb,sudo,autoreconf,make} configure bench/run \
        build/release/tools/tcalloc; do
        ln -s "$TOP_SRCDIR/test/scripts/mock" "$program"
    done
    PATH=$MACHINE/bin:$PATH
}

installed() {
    sort -u "$MACHINE/installed" | xargs
}

# calls PATTERN: how many calls matched.
calls() {
    grep -cE -- "$1" "$MACHINE/calls" || true
}

@test "running a program installs only what builds the library, and apt says nothing" {
    run -0 ./dev run true
    equal "$(installed)" "autoconf automake gcc libc6-dev libelf-dev libseccomp-dev libtool liburcu-dev make zlib1g-dev"
    equal "$(grep -v '^dev: ' <<<"$output")" ""
}

@test "the comparison adds only jemalloc and Python, and judges no target" {
    run -0 ./dev run
    equal "$(installed)" \
        "autoconf automake gcc libc6-dev libelf-dev libjemalloc2 libseccomp-dev libtool liburcu-dev make python3 zlib1g-dev"
    equal "$(calls download)" 0
    equal "$(tail -n 1 "$MACHINE/calls")" "run --build $PWD/build/release overview"
}

@test "a failure to install shows apt's output, and nothing is built" {
    FAILING=' install ' run -1 ./dev run true
    [[ $output == *"E: the mock refuses"* ]]
    equal "$(calls '^(autoreconf|make)')" 0
}

@test "a failure to update the lists does not stop the install" {
    FAILING=' update$' run -0 ./dev run true
    [[ $(installed) == *gcc* ]]
}

@test "test, soak and bench unpack Redis, and install only its libraries" {
    for task in "test gcc" "soak redis" bench; do
        rm -rf build/servers
        : >"$MACHINE/installed"
        # shellcheck disable=SC2086 # a task and its argument
        run ./dev $task
        ls build/servers/usr/bin/redis-{server,tools}
        [[ $(installed) == *libssl3* && $(installed) != *@(redis|adduser)* ]] || fail "$(installed)"
    done
}

@test "the short tests and the linters install nothing that only the long run needs" {
    run ./dev test gcc
    [[ $(installed) == *bats* && $(installed) != *clang* ]] || fail "$(installed)"
    run ./dev lint services
    [[ $(installed) != *@(qemu|musl|rustc|valgrind|mimalloc)* ]] || fail "$(installed)"
    run ./dev test all gcc
    [[ $(installed) == *mimalloc*musl*qemu*rustc*valgrind* ]] || fail "$(installed)"
}

@test "the tests make the short check, and all makes the long one" {
    run ./dev test gcc
    equal "$(calls '^make .* check ') $(calls check-long)" "1 0"
    run ./dev test all gcc
    equal "$(calls '^make .* check ') $(calls check-long)" "1 1"
}

@test "lint neither installs nor unpacks Redis" {
    run ./dev lint services
    [[ $(installed) == *shellcheck* && $(installed) != *redis* && ! -e build/servers ]]
}

@test "servers are unpacked once, and not at all if they are installed" {
    run -0 ./dev bench
    run -0 ./dev bench
    equal "$(calls download)" 1
    rm -r build/servers
    grep -v '^#' scripts/packages-servers.txt >>"$MACHINE/installed"
    run -0 ./dev bench
    equal "$(calls download)" 1
}

@test "stale lists are updated for a download, and a failed unpacking is tried again" {
    FAILING='extract redis-tools' run -1 ./dev bench
    [[ $output == *"E: the mock refuses"* ]]
    touch "$MACHINE/stale"
    run -0 ./dev bench
    ls build/servers/usr/bin/redis-tools
}

@test "the benchmark configures again if the comparison found no C++ compiler" {
    run -0 ./dev run
    run -0 ./dev bench
    equal "$(calls ^configure)" 1
    echo 'S["CXXFLAGS"]=""' >build/release/config.status
    run -0 ./dev bench
    equal "$(calls ^configure)" 2
}

@test "lint finds a service that a listed package depends on" {
    run -0 ./dev lint services
    echo front-end >>test/soak/packages.txt
    run -1 ./dev lint services
    [[ $output == *"have services: hidden-daemon;"* ]]
}
