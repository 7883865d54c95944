"""Ratios between contestants, always from samples of the same round."""

from collections import Counter
from collections.abc import Sequence
from statistics import median

from .plan import BASELINE, PEER, Case
from .stats import Estimate, mean_of_medians
from .store import Results

TIME = "time"


def _values(results: Results, case: Case, name: str, field: str) -> list[float]:
    if field == TIME:
        field = "cpu_seconds" if case.shared_cpu else "seconds"
    return [sample[field] for sample in results.samples(case, name)]


def has(results: Results, case: Case, field: str) -> bool:
    """Samples of an earlier release lack some fields."""
    return field in results.samples(case, case.contestants[0])[0]


def typical(results: Results, case: Case, name: str, field: str) -> float:
    return median(_values(results, case, name, field))


def ratio(results: Results, cases: Sequence[Case], field: str, top: str, bottom: str) -> Estimate:
    """Over several cases, a geometric mean in which every family has the same weight."""
    series = [[a / b for a, b in zip(_values(results, case, top, field),
                                     _values(results, case, bottom, field))] for case in cases]
    family_sizes = Counter(case.family for case in cases)
    weights = [1 / family_sizes[case.family] for case in cases]
    return mean_of_medians(series, weights, results.plan.seed)


def speed(results: Results, cases: Sequence[Case], name: str, against: str) -> Estimate:
    return ratio(results, cases, TIME, against, name)


def against_best_peer(results: Results, cases: Sequence[Case]) -> tuple[Estimate, str]:
    """The subject's speed against the peer that it does worst against, and that peer."""
    plan = results.plan
    return min(((speed(results, cases, plan.subject, peer), peer)
                for peer in plan.names(BASELINE, PEER)), key=lambda pair: pair[0].value)
