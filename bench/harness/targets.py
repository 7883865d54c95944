"""The project's targets, and whether a run meets them. Only --check shows them."""

from . import BenchError, compare, footprint, loads
from .plan import BASELINE, PEER, PROGRAM, WORKLOAD, Case
from .programs import PROGRAMS
from .stats import Estimate
from .store import Results
from .table import Table
from .workloads import WORKLOADS

BASELINE_NAME = "jemalloc"


def verdict(estimate: Estimate, target: float, at_most: bool = False) -> str:
    met = estimate.value <= target if at_most else estimate.value >= target
    unsure = estimate.low < target < estimate.high
    return ("met" if met else "MISSED") + (", within noise" if unsure else "")


def _row(what: str, measured: tuple[Estimate, str], target: float,
         at_most: bool = False) -> list[str]:
    estimate, detail = measured
    return [what, f"{'<=' if at_most else '>='} {target:.2f}", str(estimate), detail,
            verdict(estimate, target, at_most)]


def _against_baseline(results: Results, cases: list[Case]) -> tuple[Estimate, str]:
    return compare.speed(results, cases, results.plan.subject, BASELINE_NAME), BASELINE_NAME


def _weakest(cases: list[Case], measured: list[tuple[Estimate, str]]) -> tuple[Estimate, str]:
    case, (estimate, peer) = min(zip(cases, measured), key=lambda pair: pair[1][0].value)
    return estimate, f"{peer} on {case.name}"


def _workload_rows(results: Results, cases: list[Case]) -> list[list[str]]:
    best = compare.against_best_peer(results, cases)
    each_baseline = [_against_baseline(results, [case]) for case in cases]
    each_best = [compare.against_best_peer(results, [case]) for case in cases]
    return [
        _row("Workloads' mean, level with the best peer", best, 1),
        _row("Workloads' mean, ahead of the best peer", best, 1.10),
        _row("Workloads' mean, against jemalloc", _against_baseline(results, cases), 2),
        _row("Weakest workload, against jemalloc", _weakest(cases, each_baseline), 1),
        _row("Weakest workload, against its best peer", _weakest(cases, each_best), 0.85),
    ]


def _program_rows(results: Results, cases: list[Case]) -> list[list[str]]:
    rss = compare.ratio(results, cases, "peak_kib", results.plan.subject, BASELINE_NAME)
    return [
        _row("Programs' mean, against jemalloc", _against_baseline(results, cases), 1.15),
        _row("Programs' mean, against the best peer", compare.against_best_peer(results, cases), 1),
        _row("Programs' peak RSS, against jemalloc", (rss, BASELINE_NAME), 1, at_most=True),
    ]


def _all_of(cases: list[Case], names: list[str]) -> list[Case]:
    """A target is judged only on all the cases that it speaks of."""
    chosen = [case for case in cases if case.name in names]
    return chosen if len(chosen) == len(names) else []


def table(results: Results) -> Table:
    rows = loads.target_rows(results)
    if BASELINE_NAME in results.plan.names(BASELINE, PEER):
        workloads = results.measured(WORKLOAD)
        if cases := _all_of(workloads, [each.name for each in WORKLOADS]):
            rows += _workload_rows(results, cases)
        first_two = [each.name for each in WORKLOADS if each.family in ("loop", "random")]
        if cases := _all_of(workloads, first_two):
            weakest = _weakest(cases, [_against_baseline(results, [case]) for case in cases])
            rows.append(_row("Weakest of loop and random, against jemalloc", weakest, 1.25))
        if cases := _all_of(results.measured(PROGRAM), list(PROGRAMS)):
            rows += _program_rows(results, cases)
    return Table("Targets", ["ratio", "target", "measured", "against", "verdict"], rows)


def misses(results: Results) -> list[str]:
    """One line for each target or limit that the subject missed."""
    rows = table(results).rows
    if not rows and not footprint.judged(results):
        raise BenchError("--check: no target applies to what was measured; those for speed need "
                         "jemalloc, and all the workloads, all the programs, or loop and random")
    if left := len(results.pending()):
        raise BenchError(f"--check: the run is unfinished: {left} rounds are missing")
    return [f"{what} is {measured}, not {target}" for what, target, measured, _, outcome in rows
            if outcome.startswith("MISSED")] + footprint.over_limit(results)
