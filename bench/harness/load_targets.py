"""The limits for the changing workloads and the generated loads, as rows of targets."""

from . import loads
from .plan import BASELINE, EARLIER, PEER, Case
from .store import Results

MEAN_PEAK = 1.5
LEAST_SHARE_CLOSE = 0.8
PEAK_OVER_EARLIER = 1.05


def _row(what: str, value: float, against: str, limit: float, at_most: bool = False) -> list[str]:
    met = value <= limit if at_most else value >= limit
    return [what, f"{'<=' if at_most else '>='} {limit:.2f}", f"{value:.3f}", against,
            "met" if met else "MISSED"]


def _over(results: Results, cases: list[Case], field: str, top: str, bottom: str) -> float:
    return loads.mean(results, cases, top, field) / loads.mean(results, cases, bottom, field)


def _peer_rows(results: Results, kind: str, cases: list[Case]) -> list[list[str]]:
    subject = results.plan.subject
    fastest, smallest = (loads.best_peer(results, cases, subject, field)
                         for field in ("cpu_seconds", "peak"))
    if fastest is None or smallest is None:
        return []
    return [_row(f"Speed on {kind} loads, against the best peer",
                 _over(results, cases, "cpu_seconds", fastest, subject), fastest, 1),
            _row(f"Peak on {kind} loads, against the lowest peer's",
                 _over(results, cases, "peak", subject, smallest), smallest, 1, at_most=True)]


def _small_rows(results: Results, cases: list[Case]) -> list[list[str]]:
    plan = results.plan
    rows = [_row("Mean of peak over live", loads.mean(results, cases, plan.subject, "peak"),
                 "live bytes", MEAN_PEAK, at_most=True)]
    share = loads.share_close(results, cases, plan.subject)
    if plan.command == loads.GENERATED and share is not None:
        rows.append([f"Share of loads within {loads.CLOSE - 1:.0%} of the best peer",
                     f">= {LEAST_SHARE_CLOSE:.0%}", f"{share:.0%}",
                     ", ".join(plan.names(BASELINE, PEER)),
                     "met" if share >= LEAST_SHARE_CLOSE else "MISSED"])
    return rows


def rows(results: Results) -> list[list[str]]:
    plan = results.plan
    found = []
    for kind, cases in loads.by_size(results).items():
        if kind == loads.SMALL:
            found += _small_rows(results, cases)
        if plan.command == loads.GENERATED:
            found += _peer_rows(results, kind, cases)
            found += [_row(f"Peak on {kind} loads, against the last release's",
                           _over(results, cases, "peak", plan.subject, last), last,
                           PEAK_OVER_EARLIER, at_most=True) for last in plan.names(EARLIER)[-1:]]
    return found


def rows_without_huge_pages(results: Results, last: str) -> list[list[str]]:
    return [_row(f"Speed on {kind} loads, against the last release",
                 _over(results, cases, "cpu_seconds", last, results.plan.subject), last, 1)
            for kind, cases in loads.by_size(results).items()]
