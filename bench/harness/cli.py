"""The commands of bench/run. The status is 1 if --check finds a miss, and 2 after an error."""

import os
import sys
import time
from argparse import Namespace
from dataclasses import replace

from . import BenchError, arguments, chart, cliffs, contestants, heaps, machine, report, runner
from . import speed, store, targets
from .planning import PLANNERS

INTERRUPTED = 130


def _list() -> None:
    for case in speed.timed_cases([]) + cliffs.cases([]) + heaps.cases([]):
        print(f"{case.name:16} {' '.join([case.program.removeprefix('bench/'), *case.arguments])}")


def _open_results(args: Namespace) -> store.Results:
    if args.file:
        return store.load(args.file)
    name = f"{args.command}-{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}.jsonl"
    path = args.output or args.build / "bench/results" / name
    plan = replace(PLANNERS[args.command](args), huge_pages=not args.no_huge_pages)
    contestants.require_distinct(plan.names())
    return store.create(path, plan, machine.describe())


def _measure(args: Namespace, results: store.Results) -> None:
    try:
        runner.complete(args.build, results)
    finally:
        if results.rounds:
            hint = " ('resume FILE' finishes the run)" if results.pending() else ""
            print(f"samples: {results.path}{hint}", file=sys.stderr)


def _execute(args: Namespace) -> int:
    if args.command == "list":
        _list()
        return 0
    results = _open_results(args)
    if args.command != "report":
        _measure(args, results)
    in_full = args.command == "report" or args.details
    print((report.markdown if in_full else report.summary)(results, args.check), flush=True)
    if args.chart:
        args.chart.write_text(chart.draw(results))
    failures = targets.misses(results) if args.check else []
    for failure in failures:
        print(f"bench/run: {failure}", file=sys.stderr)
    return 1 if failures else 0


def main(argv: list[str]) -> int:
    args = arguments.parse(argv)
    try:
        return _execute(args)
    except (BenchError, OSError) as error:
        print(f"bench/run: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return INTERRUPTED
