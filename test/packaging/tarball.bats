#!/usr/bin/env bats
# The tarball holds what git tracks and what autoreconf makes, and nothing else.
load common

GENERATED='^(aclocal\.m4|configure|libtcalloc\.spec|config\.h\.in|build-aux/.*|m4/l(ibtool|t.*)\.m4|(.*/)?Makefile\.in)$'
NOT_SHIPPED='^\.gitignore$'

# Git will not read another user's checkout unless a configuration file says that it may.
files_known_to_git() {
    printf '[safe]\ndirectory = %s\n' "$(realpath "$TOP_SRCDIR")" >config
    GIT_CONFIG_GLOBAL=$PWD/config git -C "$TOP_SRCDIR" ls-files "$@" | sort -u
}

teardown() {
    rm -rf "$TOP_BUILDDIR/tarball-under-test"
}

@test "the tarball has every tracked file, and no junk" {
    [[ -e $TOP_SRCDIR/.git ]] || skip "this is not a git checkout"
    skip_without git
    make_top distdir distdir=tarball-under-test
    find "$TOP_BUILDDIR/tarball-under-test" -not -type d -printf '%P\n' | sort >shipped

    comm -23 <(files_known_to_git) <(files_known_to_git --deleted) | grep -vE "$NOT_SHIPPED" >tracked
    equal "$(comm -23 tracked shipped)" ""
    files_known_to_git --cached --others --exclude-standard >allowed
    equal "$(comm -13 allowed shipped | grep -vE "$GENERATED")" ""
}
