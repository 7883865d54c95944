"""The timed cases: their plan and their tables."""

from collections.abc import Callable
from dataclasses import replace

from . import compare, stats
from .plan import ALL_PROGRAMS, ALL_WORKLOADS, EXTRA_PROGRAM, EXTRA_WORKLOAD, LATENCY, PROGRAM
from .plan import LARGE_PROGRAM, TIMED, WORKLOAD, Case
from .programs import EXTRA_PROGRAMS, LARGE_PROGRAMS, PROGRAMS, THREADS
from .store import Results
from .table import Table
from .workloads import EXTRA_WORKLOADS, WORKLOADS, Workload

LATENCY_ROUNDS = 3
PERCENTILES = (0.5, 0.99, 0.999, 0.9999)

# A label, and the cases whose mean the row shows.
Row = tuple[str, list[Case]]


def workload_case(group: str, workload: Workload, names: list[str]) -> Case:
    return Case(group, workload.name, workload.family, f"bench/workloads/{workload.program}",
                workload.arguments, names, workload.threads)


def timed_cases(names: list[str]) -> list[Case]:
    workloads = ((WORKLOAD, WORKLOADS), (EXTRA_WORKLOAD, EXTRA_WORKLOADS))
    programs = ((PROGRAM, PROGRAMS), (EXTRA_PROGRAM, EXTRA_PROGRAMS),
                (LARGE_PROGRAM, LARGE_PROGRAMS))
    return [*(workload_case(group, each, names) for group, listed in workloads for each in listed),
            *(Case(group, name, name, program, [], names, THREADS.get(name, 1))
              for group, listed in programs for name, program in listed.items())]


def with_rounds(cases: list[Case], warmup: int, rounds: int, shared_cpu: bool) -> list[Case]:
    return [replace(case, warmup=warmup, rounds=rounds, shared_cpu=shared_cpu and case.threads == 1)
            for case in cases]


def latency_cases(timed: list[Case], names: list[str]) -> list[Case]:
    return [replace(case, group=LATENCY, contestants=names, warmup=0,
                    rounds=min(case.rounds, LATENCY_ROUNDS))
            for case in timed if case.threads > 1 and case.group in ALL_WORKLOADS]


def _rows_and_mean(cases: list[Case], label: str, averaged: list[Case]) -> list[Row]:
    rows = [(case.name + ("*" if case.shared_cpu else ""), [case]) for case in cases]
    return rows + [(label, averaged)] * (bool(cases) and len(averaged) > 1)


def rows_with_means(results: Results) -> list[Row]:
    rows = []
    for group, *extra in (ALL_WORKLOADS, ALL_PROGRAMS):
        first, later = results.measured(group), results.measured(*extra)
        rows += _rows_and_mean(first, f"MEAN of {group}s", first)
        rows += _rows_and_mean(later, f"MEAN of {'all' if first else 'extra'} {group}s",
                               first + later)
    return rows


def method_note(results: Results, *groups: str) -> str:
    cases = results.measured(*(groups or TIMED))
    rounds = min((len(results.samples(case, case.contestants[0])) for case in cases), default=0)
    shared = "; * by CPU time on a shared CPU" if any(case.shared_cpu for case in cases) else ""
    spread = "95% intervals" if rounds >= stats.LEAST_FOR_INTERVAL else "too few for 95% intervals"
    return f"rounds: {rounds}, {spread}{shared}"


def _milliseconds(results: Results, cases: list[Case]) -> str:
    seconds = compare.typical(results, cases[0], results.plan.baseline, compare.TIME)
    return f"{1000 * seconds:.0f}" if len(cases) == 1 else ""


def speed_table(results: Results, compact: bool) -> Table:
    """The compact form has an interval only for the subject, and adds its peak RSS."""
    plan = results.plan
    names = [name for name in plan.names() if name != plan.baseline]
    rows = []
    for label, cases in rows_with_means(results):
        row = [label, _milliseconds(results, cases)]
        for name in names:
            estimate = compare.speed(results, cases, name, plan.baseline)
            brief = compact and name != plan.subject
            row.append(f"{estimate.value:.2f}" if brief else str(estimate))
        if compact:
            rss = compare.ratio(results, cases, "peak_kib", plan.subject, plan.baseline)
            row += [f"{compare.against_best_peer(results, cases)[0].value:.2f}", f"{rss.value:.2f}"]
        rows.append(row)
    heading = ["case", f"{plan.baseline} ms", *names] + (["vs best", "RSS"] if compact else [])
    return Table(f"Speed relative to {plan.baseline} (higher is better; {method_note(results)})",
                 heading, rows)


def _cost_table(results: Results, title: str, field: str, show: Callable[[float], str]) -> Table:
    def cell(cases: list[Case], name: str) -> str:
        if len(cases) == 1:
            return show(compare.typical(results, cases[0], name, field))
        return f"{compare.ratio(results, cases, field, name, results.plan.baseline).value:.2f}x"

    names = results.plan.names_but_control()
    return Table(title, ["case", *names], [[label, *(cell(cases, name) for name in names)]
                                           for label, cases in rows_with_means(results)])


def _latency_table(results: Results) -> Table:
    def cell(case: Case, name: str) -> str:
        histogram = [pair for sample in results.samples(case, name) for pair in sample["latency"]]
        return " / ".join(str(stats.percentile(histogram, share)) for share in PERCENTILES)

    names = results.plan.names_but_control()
    shares = " / ".join(f"{100 * share:g}" for share in PERCENTILES)
    return Table(f"Nanoseconds for a malloc or free and one clock reading, at percentiles {shares}",
                 ["case", *names], [[case.name, *(cell(case, name) for name in names)]
                                    for case in results.measured(LATENCY)])


def detail_tables(results: Results) -> list[Table]:
    return [_cost_table(results, "Peak RSS in MiB", "peak_kib", lambda kib: f"{kib / 1024:.1f}"),
            _cost_table(results, "Page faults", "faults", lambda count: f"{count:,.0f}"),
            _latency_table(results)]
