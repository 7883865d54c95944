"""The command line of bench/run."""

import argparse
from collections.abc import Callable
from pathlib import Path

from .contestants import KNOWN_PEERS

COMMANDS = """commands:
  speed        time the workloads and programs (the default); with no --quick, --short, --only
               or --rounds, also measure latency, pages and the footprint cases
  overview     speed and memory beside glibc and jemalloc, in a few lines
  footprint    the footprint cases
  changing     memory over live bytes in eight workloads whose sizes change
  generated    the same, and CPU time, in loads that are drawn from seeds
  stalls       the longest that one call takes, in cases that cause upkeep
  cliffs       patterns of calls on which an allocator can be several times too slow
  heaps        a heap for each request, beside mimalloc's heaps and jemalloc's arenas
  variants     build the library without each mechanism, and compare
  sharing      count locks and writes to shared cache lines at 2, 16 and 64 threads
  saturation   the number of threads at which each workload would saturate a lock or cache line
  debug        debug mode on the programs, beside gperftools' debug library and AddressSanitizer
  guards       guard=1 on the programs, beside preloaded AddressSanitizer
  patterns     debug mode's malloc and free, built with each version of the fill and validator
  overhead     the time and memory that the profile and guards add, or each --mode
  time-spent   the shares of the CPU time that go to the library and to the kernel
  resume FILE  finish an interrupted run
  report FILE  recompute every figure from the samples, as Markdown
  list         the workloads with their parameters, and the programs
"""

# The options that each command takes; any other is refused rather than ignored.
_WHO = {"subject", "peers", "peer", "mode", "env", "own_memcpy", "baseline", "earlier",
        "no_huge_pages"}
_ROUNDS = {"quick", "rounds", "warmup", "shared_cpu"}
_RUN = {"only", "output", "details"}
OPTIONS: dict[str, set[str]] = {
    "speed": _RUN | _WHO | _ROUNDS | {"short", "latency", "pages", "chart", "check", "rss_only"},
    "overview": {"subject", "output", "rounds"},
    "footprint": _RUN | _WHO | {"check", "scale", "large", "rss_only"},
    "changing": _RUN | _WHO | {"check", "rounds", "shared_cpu", "rss_only"},
    "generated": _RUN - {"only"} | _WHO | {"check", "seeds", "rounds", "shared_cpu", "rss_only"},
    "stalls": _RUN | _WHO | {"check"},
    "cliffs": _RUN | _WHO | {"check", "rounds", "warmup", "shared_cpu"},
    "heaps": _RUN | _WHO | {"check", "rounds", "warmup"},
    "variants": _RUN | _ROUNDS,
    "sharing": _RUN | {"subject", "mode"},
    "saturation": _RUN,
    "debug": _RUN | _ROUNDS | {"subject", "mode"},
    "guards": _RUN | _ROUNDS | {"subject", "mode"},
    "patterns": _RUN | _ROUNDS,
    "overhead": _RUN | _ROUNDS | {"subject", "mode"},
    "time-spent": _RUN | {"subject", "rounds", "warmup"},
    "resume": {"file", "details", "chart", "check"},
    "report": {"file", "chart", "check"},
    "list": set(),
}


def _at_least(least: int) -> Callable[[str], int]:
    def convert(text: str) -> int:
        if not text.isdecimal() or int(text) < least:
            raise argparse.ArgumentTypeError(f"'{text}' is not a whole number from {least} up")
        return int(text)
    return convert


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="bench/run", usage="%(prog)s --build DIR [COMMAND [FILE]] [options]", epilog=COMMANDS,
        description="Compare libtcalloc with other allocators.", allow_abbrev=False,
        formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("command", nargs="?", default="speed", choices=OPTIONS, help=argparse.SUPPRESS)
    add("file", nargs="?", type=Path, help=argparse.SUPPRESS)
    add("--build", type=Path, metavar="DIR", help="the configured build directory")
    add("--output", type=Path, metavar="FILE", help="for the samples (DIR/bench/results/...)")
    add("--details", action="store_true", help="print the whole report, not the compact tables")
    add("--check", action="store_true", help="judge by the project's targets; exit 1 on a miss")
    add("--chart", type=Path, metavar="SVG", help="draw the chart")

    add = parser.add_argument_group("what to run").add_argument
    add("--quick", action="store_true", help="3 rounds: about three minutes")
    add("--short", action="store_true", help="the loop and random workloads, with glibc")
    add("--only", metavar="NAME,...", help="cases, families or variants; or the groups workloads, "
        "extra-workloads, programs, extra-programs and large-programs")
    add("--rounds", type=_at_least(1), metavar="N", help="measured rounds (25; variants 100)")
    add("--warmup", type=_at_least(0), metavar="N", help="warm-up rounds (one in 8, at most 3)")
    add("--shared-cpu", action="store_true", help="run single-threaded samples at once on one CPU")
    add("--latency", action="store_true", help="measure tail latency in a partial run too")
    add("--pages", action="store_true", help="measure huge pages and mappings in a partial run too")
    add("--no-huge-pages", action="store_true", help="turn them off for every sample's processes")
    add("--scale", type=_at_least(1), metavar="N", help="footprint: also at N times the size")
    add("--large", action="store_true", help="footprint: also 10 GiB and 2,000 threads")
    add("--rss-only", action="store_true", help="leave out what else the kernel holds")
    add("--seeds", default="tuning", metavar="SEEDS",
        help="generated: any of tuning (the default), publishing, large-tuning, large-publishing, "
        "N and FIRST-LAST, with commas")

    add = parser.add_argument_group("contestants").add_argument
    add("--subject", metavar="PATH", help="the library under test (the build's)")
    add("--peers", metavar="NAME,...", help=f"some of {', '.join(KNOWN_PEERS)}; or none")
    add("--baseline", default="jemalloc", metavar="NAME", help="the peer that counts as 1")
    for option, form, text in (
            ("--peer", "NAME=PATH", "add a peer"),
            ("--earlier", "NAME=PATH", "add an earlier release, which is no peer; the newest last"),
            ("--mode", "NAME=OPTIONS", "add the subject with these TCALLOC_OPTIONS"),
            ("--env", "NAME:VAR=VALUE", "set a variable for one contestant"),
            ("--own-memcpy", "NAME", "let a contestant replace memcpy, as a sanitizer does")):
        add(option, action="append", default=[], metavar=form, help=text)
    return parser


def parse(argv: list[str]) -> argparse.Namespace:
    parser = _parser()
    args = parser.parse_intermixed_args(argv)
    allowed = OPTIONS[args.command] | {"command", "build"}
    if args.check and args.command in ("footprint", "changing", "stalls"):
        allowed -= {"peers", "peer", "baseline"}
    if args.check and args.command == "changing":
        # Its limit is for the mean of all eight.
        allowed -= {"only"}
    for name, value in vars(args).items():
        if name not in allowed and value != parser.get_default(name):
            given = "a file" if name == "file" else f"--{name.replace('_', '-')}"
            parser.error(f"'{args.command}{' --check' * args.check}' does not take {given}")
    if "file" in allowed and args.file is None:
        parser.error(f"'{args.command}' needs a sample file")
    if args.build is not None:
        args.build = args.build.resolve()
    elif args.command not in ("report", "list"):
        parser.error("--build DIR is required")
    return args
