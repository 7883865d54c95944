# shellcheck shell=bash
# Installs the Debian packages that a task of ./dev needs.

say() {
    echo "dev: $*" >&2
}

is_installed() {
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]
}

# need_packages LIST...: each LIST is a file of package names, in which # starts a comment.
need_packages() {
    local wanted missing=() as_root=() package
    wanted=$(cd "$ROOT" && sed 's/#.*//' "$@" | xargs)
    if ! command -v dpkg-query >/dev/null; then
        say "this is not Debian; going on as if the equivalents of these were here: $wanted"
        return
    fi
    for package in $wanted; do
        is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            say "there is no sudo here; as root, run: apt-get install ${missing[*]}"
            exit 1
        fi
        as_root=(sudo)
    fi
    say "installing ${missing[*]}"
    # One unreachable source must not stop us: the install says so if it mattered.
    "${as_root[@]}" apt-get -qq update </dev/null >&2 || say "apt-get update failed; going on"
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get -qq -y --no-install-recommends install "${missing[@]}" </dev/null >&2
}
