# shellcheck shell=bash
# Installs the Debian packages that a task of ./dev needs, and unpacks those that are servers.

# The tests, the soak and the benchmark look for programs in its usr/bin.
SERVERS=$ROOT/build/servers

say() {
    echo "dev: $*" >&2
}

# Runs a command and shows its output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1 </dev/null) && return
    printf '%s\n' "$output" >&2
    say "failed: $*"
    return 1
}

is_installed() {
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]
}

# listed LIST...: each LIST is a file of package names, in which # starts a comment.
listed() {
    (cd "$ROOT" && sed 's/#.*//' "$@" | xargs)
}

# missing_from PACKAGE...: prints those that are not installed.
missing_from() {
    local package
    if ! command -v dpkg-query >/dev/null; then
        say "this is not Debian; going on as if the equivalents of these were here: $*"
        return
    fi
    for package; do
        is_installed "$package" || echo "$package"
    done
}

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# require_root ADVICE: the command to suggest to a user who cannot become root.
require_root() {
    if ((EUID != 0)) && ! command -v sudo >/dev/null; then
        say "there is no sudo here; as root, run: $1"
        exit 1
    fi
}

# One unreachable source must not stop us: the step that follows says so if it mattered.
update_lists() {
    quietly as_root apt-get -qq update || say "going on"
}

install_missing() {
    local missing
    mapfile -t missing < <(missing_from "$@")
    ((${#missing[@]})) || return 0
    require_root "apt-get install ${missing[*]}"
    say "installing ${missing[*]}"
    update_lists
    quietly as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get -qq -y --no-install-recommends install "${missing[@]}"
}

# need_packages LIST...
need_packages() {
    local wanted
    read -ra wanted < <(listed "$@") && install_missing "${wanted[@]}"
}

# download PACKAGE...: into the current directory. It needs root only if apt's lists are stale.
download() {
    apt-get -qq download "$@" </dev/null &>/dev/null && return
    require_root "apt-get update"
    update_lists
    quietly apt-get -qq download "$@"
}

# unpack_into DIRECTORY PACKAGE...: also notes there the libraries that the packages depend on.
unpack_into() (
    mkdir -p "$1" && cd "$1" && download "${@:2}" || exit
    for archive in *.deb; do
        quietly dpkg-deb --extract "$archive" . || exit
        dpkg-deb --field "$archive" Depends | tr , '\n' | awk '$1 ~ /^lib/ { print $1 }' >>libraries
        rm "$archive"
    done
    echo "${*:2}" >packages
)

# Installing a server would enable its service, so only its libraries are installed.
need_servers() {
    local wanted
    read -ra wanted < <(listed scripts/packages-servers.txt)
    [[ -n $(missing_from "${wanted[@]}") ]] || return 0
    if ! grep -qsxF "${wanted[*]}" "$SERVERS/packages"; then
        say "unpacking ${wanted[*]} in build/servers"
        rm -rf "$SERVERS"
        unpack_into "$SERVERS" "${wanted[@]}" || return
    fi
    [[ ! -s $SERVERS/libraries ]] || need_packages "$SERVERS/libraries"
}
