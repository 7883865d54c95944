# shellcheck shell=bash
# ./dev soak: runs each part in test/soak/parts on glibc, on libtcalloc and in debug mode, and
# compares what they print. test/soak/common.bash says what a part may expect.

SOAK_PARTS=(python stress redis bind node java php numpy build days sweeps fuzz cores model)
SOAK_MINUTES=60
# Seconds that one run of a part lasts when the whole has SOAK_MINUTES. The rest do fixed work.
declare -A SOAK_DURATIONS=([stress]=35 [redis]=20 [bind]=15 [node]=15 [java]=15 [php]=20
    [numpy]=30 [days]=180 [fuzz]=120 [cores]=120 [model]=1800)
# Seconds beyond its duration after which a run counts as hung.
SOAK_GRACE=1800
SOAK_LOGS=$ROOT/build/soak

# start_run PART MODE: in the background, as a process group that `timeout` can end.
start_run() {
    local directory=$SOAK_LOGS/$1/$2
    local duration=$(((${SOAK_DURATIONS[$1]-0} * minutes + SOAK_MINUTES - 1) / SOAK_MINUTES))
    mkdir -p "$directory"
    env -C "$directory" MODE="$2" DURATION="$duration" TOP_SRCDIR="$ROOT" \
        TOP_BUILDDIR="$ROOT/build/release" timeout -k 10 $((duration + SOAK_GRACE)) \
        "$ROOT/test/soak/parts/$1" >"$directory/results" 2>"$directory/log" </dev/null &
}

# run_modes PART MODE...: side by side. Prints what went wrong.
run_modes() {
    local mode directory
    local -A runs
    for mode in "${@:2}"; do
        start_run "$1" "$mode"
        runs[$mode]=$!
    done
    for mode in "${@:2}"; do
        directory=$SOAK_LOGS/$1/$mode
        wait "${runs[$mode]}" || echo "$mode: status $?: $(tail -n 1 "$directory/log")"
        [[ -s $directory/results ]] || echo "$mode: no results"
        [[ ! -s $directory/messages ]] || echo "$mode: $(head -n 1 "$directory/messages")"
    done
}

# soak_part PART: prints a line for each fault and each difference.
soak_part() {
    local mode
    case $1 in
    fuzz | cores)
        # The sanitizers bring their own malloc, so there is nothing to compare.
        run_modes "$1" sanitizers
        return
        ;;
    sweeps)
        run_modes sweeps tests
        return
        ;;
    model) run_modes model glibc default debug ;;
    *) for mode in glibc default debug; do run_modes "$1" "$mode"; done ;;
    esac
    for mode in default debug; do
        [[ -s $SOAK_LOGS/$1/glibc/results && -s $SOAK_LOGS/$1/$mode/results ]] || continue
        awk -v part="$1" -v mode="$mode" -f "$ROOT/test/soak/compare.awk" \
            "$ROOT/test/soak/explained.txt" "$SOAK_LOGS/$1"/{glibc,"$mode"}/results | sort
    done
}

# Prints the part's verdict, and fails unless all that it found is explained.
soak_and_report() {
    local findings=$SOAK_LOGS/$1/findings start=$SECONDS results explained summary
    rm -rf "${SOAK_LOGS:?}/$1"
    mkdir -p "$SOAK_LOGS/$1"
    soak_part "$1" >"$findings"
    results=$(sort -u -k 1,1 "$SOAK_LOGS/$1"/*/results | wc -l)
    explained=$(grep -c '^explained' "$findings")
    summary="soak $1 ($results results, $explained explained differences, $((SECONDS - start)) s)"
    if grep -qv '^explained' "$findings"; then
        echo "FAIL: $summary; see build/soak/$1"
        grep -m 20 -v '^explained' "$findings" | sed 's/^/    /'
        return 1
    fi
    echo "PASS: $summary"
}

prepare_soak() {
    local lists=(scripts/packages-build.txt test/soak/packages.txt)
    command -v node >/dev/null || lists+=(test/soak/packages-node.txt)
    command -v javac >/dev/null || lists+=(test/soak/packages-java.txt)
    need_packages "${lists[@]}"
    need_servers
    configure release
    quietly make_in release/src
    quietly make_in release/tools
    quietly make_in release/test model/{phases,random} inspect/server soak/days soak/{roomy,standins,witness}.la
}

run_soak() {
    local minutes=$SOAK_MINUTES passed=0 failed=0 parts=() part
    while (($#)); do
        case $1 in
        --minutes=*) minutes=${1#*=} ;;
        --minutes) minutes=${2-} && shift ;;
        *) parts+=("$1") ;;
        esac
        shift || true
    done
    if [[ ! $minutes =~ ^[1-9][0-9]{0,4}$ ]]; then
        say "--minutes needs a whole number from 1 to 99999, not '$minutes'"
        exit 2
    fi
    ((${#parts[@]})) || parts=("${SOAK_PARTS[@]}")
    for part in "${parts[@]}"; do
        if [[ " ${SOAK_PARTS[*]} " != *" $part "* ]]; then
            say "unknown part '$part'; choose from: ${SOAK_PARTS[*]}"
            exit 2
        fi
    done
    prepare_soak
    trap 'jobs -p | xargs -r kill' EXIT
    for part in "${parts[@]}"; do
        if soak_and_report "$part"; then passed=$((passed + 1)); else failed=$((failed + 1)); fi
    done
    echo "$passed passed, $failed failed"
    ((failed == 0))
}
