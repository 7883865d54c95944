"""The project's targets, and whether a run meets them. Only --check shows them."""

from statistics import median

from . import BenchError, cliffs, compare, footprint, heaps, load_targets, pages, speed
from .plan import ALL_WORKLOADS, BASELINE, CLIFF, HEAP, PEER, PROGRAM, SUBJECT
from .plan import EARLIER, EXTRA_PROGRAM, LARGE_PROGRAM, TIMED, WORKLOAD, Case
from .stats import Estimate
from .store import Results
from .table import Table

BASELINE_NAME = "jemalloc"
# What programs do most must be level with the best peer; the rest may trail it a little.
LEVEL_FAMILIES = ("loop", "staging", "medium", "handoff", "mixed", "buffers")
LOWEST_PEAK_FAMILIES = ("buffers",)
OTHER_FAMILIES = 0.95
# There libtcalloc reads each block and the peers do not, so it is judged against jemalloc alone.
AGAINST_BASELINE = {"cold": 0.75}
WORKLOADS_MEAN = 1.25
PROGRAMS_MEAN = 1.05
PROGRAMS_RSS = 0.97
PROGRAMS_HUGE_PERCENT = 65


def verdict(estimate: Estimate, target: float, at_most: bool = False) -> str:
    met = estimate.value <= target if at_most else estimate.value >= target
    unsure = estimate.low < target < estimate.high
    return ("met" if met else "MISSED") + (", within noise" if unsure else "")


def _row(what: str, measured: tuple[Estimate, str], target: float,
         at_most: bool = False) -> list[str]:
    estimate, detail = measured
    return [what, f"{'<=' if at_most else '>='} {target:.2f}", str(estimate), detail,
            verdict(estimate, target, at_most)]


def _all_of(results: Results, wanted: list[Case]) -> list[Case]:
    """A target is judged only on all the cases that it speaks of."""
    keys = {case.key for case in wanted}
    chosen = [case for case in results.plan.cases if case.key in keys]
    return chosen if sum((case.key, 0) in results.rounds for case in chosen) == len(keys) else []


def _known(*groups: str) -> list[Case]:
    return [case for case in speed.timed_cases([]) if case.group in groups]


def _against_lowest_peak(results: Results, cases: list[Case]) -> tuple[Estimate, str]:
    plan = results.plan
    return max(((compare.ratio(results, cases, "peak_kib", plan.subject, peer), peer)
                for peer in plan.names(BASELINE, PEER)), key=lambda pair: pair[0].value)


def _sets_of_programs(results: Results) -> list[tuple[str, list[Case]]]:
    """The large programs count among all where they ran."""
    first = _all_of(results, _known(PROGRAM))
    every = _all_of(results, _known(PROGRAM, EXTRA_PROGRAM))
    return ([("Programs'", first)] * bool(first)
            + [("All programs'", every + results.measured(LARGE_PROGRAM))] * bool(every))


def _family_rows(results: Results) -> list[list[str]]:
    known = _known(*ALL_WORKLOADS)
    rows = []
    for family in dict.fromkeys(case.family for case in known):
        cases = _all_of(results, [case for case in known if case.family == family])
        if cases and family in AGAINST_BASELINE:
            estimate = compare.speed(results, cases, results.plan.subject, BASELINE_NAME)
            rows.append(_row(f"{family}, against jemalloc", (estimate, BASELINE_NAME),
                             AGAINST_BASELINE[family]))
        elif cases:
            estimate, peer, name = min(
                ((*compare.against_best_peer(results, [case]), case.name) for case in cases),
                key=lambda each: each[0].value)
            rows.append(_row(f"{family}, against its best peer", (estimate, f"{peer} on {name}"),
                             1 if family in LEVEL_FAMILIES else OTHER_FAMILIES))
            if family in LOWEST_PEAK_FAMILIES:
                rows.append(_row(f"{family}, against the lowest peer's peak",
                                 _against_lowest_peak(results, cases), 1, at_most=True))
    return rows


def _mean_rows(results: Results) -> list[list[str]]:
    rows = []
    for label, groups in (("Workloads'", (WORKLOAD,)), ("All workloads'", ALL_WORKLOADS)):
        if cases := _all_of(results, _known(*groups)):
            rows.append(_row(f"{label} mean, against the best peer",
                             compare.against_best_peer(results, cases), WORKLOADS_MEAN))
    for label, cases in _sets_of_programs(results):
        rss = compare.ratio(results, cases, "peak_kib", results.plan.subject, BASELINE_NAME)
        rows += [_row(f"{label} mean, against the best peer",
                      compare.against_best_peer(results, cases), PROGRAMS_MEAN),
                 _row(f"{label} peak RSS, against jemalloc", (rss, BASELINE_NAME),
                      PROGRAMS_RSS, at_most=True)]
    return rows


def _huge_page_rows(results: Results) -> list[list[str]]:
    rows = []
    for label, cases in _sets_of_programs(results):
        names = {case.name for case in cases}
        if large := [case for case in pages.programs_with_large_heaps(results)
                     if case.name in names]:
            percent = pages.mean_huge_percent(results, large, results.plan.subject)
            rows.append([f"{label} memory on huge pages", f">= {PROGRAMS_HUGE_PERCENT}%",
                         f"{percent:.1f}%", f"heaps over {pages.LEAST_HEAP_MIB} MiB",
                         "met" if percent >= PROGRAMS_HUGE_PERCENT else "MISSED"])
    return rows


def _cliff_time_row(results: Results, case: Case) -> list[str]:
    subject = results.plan.subject
    peer, limit = (cliffs.TIME_LIMITS | cliffs.SPEED_LIMITS)[case.name]
    if peer not in results.plan.names(BASELINE, PEER):
        raise BenchError(f"--check: the limit for {case.name} needs {peer} among the peers")
    if case.name in cliffs.SPEED_LIMITS:
        return _row(f"{case.name}: speed over the peer's",
                    (compare.speed(results, [case], subject, peer), peer), limit)
    estimate = compare.ratio(results, [case], compare.TIME, subject, peer)
    if estimate.value > limit and case.name in cliffs.OR_LEVEL_WITH_BEST:
        return _row(f"{case.name}: {estimate.value:.2f} of {peer}'s time, so speed over the best "
                    "peer's", compare.against_best_peer(results, [case]), 1)
    return _row(f"{case.name}: time over the peer's", (estimate, peer), limit, at_most=True)


def _cliff_rows(results: Results) -> list[list[str]]:
    rows = []
    for case in results.measured(CLIFF):
        if figure := cliffs.FIGURES.get(case.name):
            values = [sample["figure"] for sample in results.samples(case, results.plan.subject)]
            estimate = Estimate(median(values), min(values), max(values))
            rows.append(_row(f"{case.name}: {figure.meaning}", (estimate, ""), figure.limit,
                             at_most=True))
        if case.name in cliffs.TIME_LIMITS | cliffs.SPEED_LIMITS:
            rows.append(_cliff_time_row(results, case))
    return rows


def _heap_rows(results: Results) -> list[list[str]]:
    plan = results.plan
    rows = []
    for case in results.measured(HEAP):
        with_heaps = [name for name in plan.names(SUBJECT, BASELINE, PEER)
                      if heaps.interface(results, case, name) != heaps.NO_INTERFACE]
        if plan.subject not in with_heaps or len(with_heaps) == 1:
            raise BenchError(f"--check: {plan.subject} and at least one peer must have heaps")
        best = min(((compare.speed(results, [case], plan.subject, peer), peer)
                    for peer in with_heaps if peer != plan.subject), key=lambda pair: pair[0].value)
        rows.append(_row(f"{case.name}, against the best peer with heaps", best, 1))
    return rows


def _rows_without_huge_pages(results: Results) -> list[list[str]]:
    """The other targets count on huge pages. Here nothing may be slower than it was."""
    plan = results.plan
    return [row for last in plan.names(EARLIER)[-1:] for row in (
        *load_targets.rows_without_huge_pages(results, last),
        *(_row(f"{case.name}, against the last release",
               (compare.speed(results, [case], plan.subject, last), last), 1)
          for case in results.measured(*TIMED, CLIFF, HEAP)))]


def _rows(results: Results) -> list[list[str]]:
    if not results.plan.huge_pages:
        return _rows_without_huge_pages(results)
    rows = load_targets.rows(results) + _cliff_rows(results) + _heap_rows(results)
    if BASELINE_NAME in results.plan.names(BASELINE, PEER):
        rows += _family_rows(results) + _mean_rows(results)
    return rows + _huge_page_rows(results)


def table(results: Results) -> Table:
    return Table("Targets", ["ratio", "target", "measured", "against", "verdict"], _rows(results))


def misses(results: Results) -> list[str]:
    """One line for each target or limit that the subject missed."""
    rows = table(results).rows
    if not rows and not footprint.judged(results):
        raise BenchError("--check: no target applies to what was measured; those for speed need "
                         "jemalloc, and a whole family of workloads or all the programs; without "
                         "huge pages they need --earlier")
    if left := len(results.pending()):
        raise BenchError(f"--check: the run is unfinished: {left} rounds are missing")
    return [f"{what} is {measured}, not {target}" for what, target, measured, _, outcome in rows
            if outcome.startswith("MISSED")] + footprint.over_limit(results)
