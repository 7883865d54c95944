# shellcheck shell=bash
# ./dev package: the tarball, the Debian packages and the RPMs, in build/packages.
#
# Each step runs in a fresh Debian root that mmdebstrap makes and removes. So the packages' own lists
# of what they need are put to the test, and this machine gets none of the services of those tools.

PACKAGES=$ROOT/build/packages

# in_fresh_root PACKAGES HOOK...: a root of this machine's release, with those packages too.
in_fresh_root() {
    local release hook hooks=()
    release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
    for hook in "${@:2}"; do
        hooks+=("--customize-hook=$hook")
    done
    # shellcheck disable=SC2016 # apt expands it
    quietly mmdebstrap --variant=apt --include="$1" "${hooks[@]}" "$release" /dev/null \
        "$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' "Codename: $release" | head -n 1)"
}

make_packages() {
    need_packages scripts/packages-build.txt scripts/packages-package.txt
    update_lists
    configure release && rm -rf "$PACKAGES" && mkdir -p "$PACKAGES" || return
    rm -f "$ROOT"/build/release/libtcalloc-*.tar.gz
    quietly make_in release dist && mv "$ROOT"/build/release/libtcalloc-*.tar.gz "$PACKAGES" || return
    say "building the packages in a fresh root"
    # shellcheck disable=SC2016 # mmdebstrap gives the root to each hook as $1
    (cd "$PACKAGES" && in_fresh_root build-essential,lintian,rpm 'mkdir "$1/packages"' 'sync-in . /packages' \
        'chroot "$1" sh -c "cd /packages && tar -xf *.tar.gz && */scripts/build-packages"' 'sync-out /packages .') || return
    (cd "$ROOT" && printf '%s\n' build/packages/*)
}

# A stage of ./dev test all.
check_packages() {
    make_packages || return
    say "installing the Debian packages in a fresh root"
    # shellcheck disable=SC2016
    (cd "$PACKAGES" && in_fresh_root autopkgtest 'mkdir "$1/packages"' 'sync-in . /packages' \
        'chroot "$1" sh -c "cd /packages && autopkgtest --no-built-binaries *.deb *.dsc -- null"') &&
        echo "PASS: stage packages"
}
