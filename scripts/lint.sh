# shellcheck shell=bash
# ./dev lint: formatters, static checkers, and both compilers with warnings as errors.

SHORT_CHECKS=(format shell python services gcc tidy)
# ./dev test all runs the last two.
LINT_CHECKS=("${SHORT_CHECKS[@]}" clang analyzer)
# How many steps the static analyser may take in one function. Its own limit is 225000, and the few
# functions that reach that take most of clang-tidy's time.
SHALLOW_STEPS=3000
SOURCE_ROOTS=(.ci bench debian/tests dev include memcpy scripts src test tools)

# sources EXTENSIONS [INTERPRETERS]: the files with such an extension or such a #! line.
sources() {
    local file
    find "${SOURCE_ROOTS[@]}" -type f -not -path '*/__pycache__/*' | sort | while read -r file; do
        if [[ $file =~ \.($1)$ ]]; then
            echo "$file"
        elif [[ -n ${2-} && -x $file ]] && head -n 1 "$file" | grep -qE "^#!.*[/ ]($2)\$"; then
            echo "$file"
        fi
    done
}

lint_format() {
    sources 'c|h|cc|cpp' | xargs clang-format --dry-run --Werror
}

lint_shell() {
    sources 'sh|bash|bats' 'sh|bash|bats' | xargs shellcheck --external-sources
}

# Python tests need no annotations, so mypy leaves them out.
lint_python() {
    sources py python3 | xargs -r flake8 &&
        sources py python3 | sed -E '/(^|\/)tests?\//d' | xargs -r mypy
}

# would_install PACKAGE...: those and all that they depend on, as on a machine with no packages.
would_install() {
    apt-get --simulate --no-install-recommends -o Dir::State::status=/dev/null \
        -o Dir::Cache::pkgcache= install "$@" | awk '$1 == "Inst" { print $2 }' | sort
}

# The installed packages that have a service.
with_services() {
    dpkg-query --search '*/systemd/system/*' '/etc/init.d/*' 2>/dev/null | cut -d: -f1 | sort -u
}

# No list may bring a service, beyond those of the packages that every Debian has.
lint_services() {
    local lists wanted all base found
    command -v dpkg-query >/dev/null || return 0
    mapfile -t lists < <(find bench scripts test -name 'packages*.txt' ! -name '*-servers.txt')
    read -ra wanted < <(listed "${lists[@]}")
    all=$(would_install "${wanted[@]}" 2>/dev/null) ||
        { update_lists && all=$(would_install "${wanted[@]}"); } || return
    # CMake depends on procps, whose script only applies the machine's sysctl settings at boot.
    # Chromium depends on x11-common, whose script only makes two directories then.
    base=$(would_install '?essential' procps x11-common) || return
    found=$(comm -23 <(echo "$all") <(echo "$base") | comm -12 - <(with_services) | xargs)
    [[ -n $found ]] || return 0
    say "these have services: $found; a server belongs in scripts/packages-servers.txt"
    return 1
}

# Builds the library, the tests and the benchmarks, and runs nothing.
lint_gcc() {
    configure_for_tests gcc &&
        quietly make_in gcc check TESTS= &&
        quietly make_in gcc/bench bench-programs
}

# Builds what is installed. For the rest, clang-tidy gives the same warnings.
lint_clang() {
    configure_for_tests clang && build clang
}

# tidy_files VARIANT EXTENSIONS FLAG...
tidy_files() {
    local warnings
    read -ra warnings < <(sed -n 's/^WARN_CFLAGS = //p' "build/$1/Makefile")
    sources "$2" | xargs -r -P "$JOBS" -I{} clang-tidy --quiet {} -- "${@:3}" "${warnings[@]}" \
        -fno-caret-diagnostics -DHAVE_CONFIG_H -D_GNU_SOURCE -I"build/$1" -Iinclude \
        -iquote src -iquote tools -Itest -Ibench \
        -isystem "$(/usr/bin/python3 -c 'import sysconfig; print(sysconfig.get_path("include"))')"
}

# tidy VARIANT [FLAG...]: with that variant's config.h.
tidy() {
    local status=0
    configure "$1" || return
    tidy_files "$1" c -std=gnu11 "${@:2}" || status=1
    tidy_files "$1" 'cc|cpp' -std=gnu++17 -fsized-deallocation "${@:2}" || status=1
    return "$status"
}

lint_tidy() {
    tidy gcc -Xclang -analyzer-config -Xclang "max-nodes=$SHALLOW_STEPS"
}

lint_analyzer() {
    tidy clang
}

run_linters() {
    local passed=0 failed=0 name
    (($#)) || set -- "${SHORT_CHECKS[@]}"
    for name in "$@"; do
        if [[ " ${LINT_CHECKS[*]} " != *" $name "* ]]; then
            say "unknown check '$name'; choose from: ${LINT_CHECKS[*]}"
            exit 2
        fi
    done
    need_packages scripts/packages-{build,lint}.txt test/packages.txt
    cd "$ROOT" || return
    for name in "$@"; do
        if "lint_$name"; then
            echo "PASS: lint $name"
            passed=$((passed + 1))
        else
            echo "FAIL: lint $name"
            failed=$((failed + 1))
        fi
    done
    echo "$passed passed, $failed failed"
    ((failed == 0))
}
