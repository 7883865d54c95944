# shellcheck shell=bash
# Configures and builds the variants of the library, each in build/VARIANT.

JOBS=$(nproc)
# Libtool starts once for each file, and a plain shell starts it in half the time that bash takes.
export CONFIG_SHELL=/bin/sh

# Commas separate the arguments. The tests and the linters share the last two.
declare -A CONFIGURE_ARGUMENTS=(
    [release]=""
    [gcc]="--enable-werror,CC=gcc,CXX=g++"
    [clang]="--enable-werror,--enable-debug-fill,CC=clang,CXX=clang++,CFLAGS=-g -O2 -flto"
)

# make would regenerate by itself, but fails when a change needs a new file in build-aux/.
generate() {
    local stamp=$ROOT/build/generated changed
    if [[ -f $stamp && -f $ROOT/configure ]]; then
        changed=$(cd "$ROOT" && find . -path ./build -prune -o -newer "$stamp" \
            \( -name '*.a[cm]' -o -name Makefile.inc -o -name 'tc_*.m4' \) -print)
        [[ -n $changed ]] || return 0
    fi
    quietly autoreconf -fi "$ROOT" && mkdir -p "$ROOT/build" && touch "$stamp"
}

configure() {
    local directory=$ROOT/build/$1 arguments
    generate || return
    if [[ -f $directory/Makefile ]]; then
        [[ $ROOT/build/generated -nt $directory/config.status ]] || return 0
        # make does not notice changed compiler flags, and would keep objects built with the old.
        find "$directory" \( -name '*.o' -o -name '*.lo' \) -delete
    fi
    say "configuring build/$1"
    IFS=, read -ra arguments <<<"${CONFIGURE_ARGUMENTS[$1]}"
    mkdir -p "$directory"
    (cd "$directory" && quietly ../../configure "${arguments[@]}")
}

# configure_again_if VARIANT NAME VALUE: a variant may have been configured before a package came,
# in which case configure gave NAME that value.
configure_again_if() {
    if grep -qsxF "S[\"$2\"]=\"$3\"" "$ROOT/build/$1/config.status"; then
        rm -f "$ROOT/build/$1/Makefile"
    fi
    configure "$1"
}

configure_for_tests() {
    configure_again_if "$1" HAVE_CRITERION_TRUE '#'
}

build() {
    configure "$1" && quietly make -C "$ROOT/build/$1" -j"$JOBS"
}
