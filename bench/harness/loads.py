"""The changing workloads and the generated loads: their plan, their tables and their limits."""

import re
from collections.abc import Callable
from statistics import geometric_mean

from . import BenchError
from .plan import BASELINE, LOAD, PEER, Case, Sample
from .store import Results
from .table import Table

CHANGING, GENERATED = "changing", "generated"

# A policy that is tuned on some loads is flattered by them, so the figures come from others.
SEEDS = {"tuning": range(1, 31), "publishing": range(1001, 1031)}
MOST_SEEDS = 10_000

# How far above the best peer's peak a load may be, and still count as close to it.
CLOSE = 1.15
MEAN_PEAK_LIMITS = {CHANGING: 1.45, GENERATED: 1.5}
LEAST_SHARE_CLOSE = 0.8


def changing_cases(names: list[str]) -> list[Case]:
    return [Case(LOAD, f"W{number}", CHANGING, "bench/loads/changing", [str(number)], names)
            for number in range(1, 9)]


def parse_seeds(text: str) -> range:
    if text in SEEDS:
        return SEEDS[text]
    match = re.fullmatch(r"([1-9][0-9]{0,8})(?:-([0-9]{1,9}))?", text)
    seeds = range(int(match[1]), int(match[2] or match[1]) + 1) if match else range(0)
    if not 0 < len(seeds) <= MOST_SEEDS:
        raise BenchError(f"--seeds takes {', '.join(SEEDS)}, a number from 1 up, or FIRST-LAST "
                         f"with at most {MOST_SEEDS} seeds, not '{text}'")
    return seeds


def generated_cases(names: list[str], seeds: range) -> list[Case]:
    return [Case(LOAD, f"seed-{seed}", GENERATED, "bench/loads/generated", [str(seed)], names)
            for seed in seeds]


def _column(results: Results, name: str) -> list[Sample]:
    return [results.samples(case, name)[0] for case in results.measured(LOAD)]


def _mean(results: Results, name: str, field: str) -> float:
    return geometric_mean(sample[field] for sample in _column(results, name))


def share_close(results: Results, name: str) -> float | None:
    """The share of loads on which it is close to the best peer other than itself, if any ran."""
    peers = [_column(results, peer) for peer in results.plan.names(BASELINE, PEER) if peer != name]
    close = [own["peak"] <= CLOSE * min(each["peak"] for each in theirs)
             for own, theirs in zip(_column(results, name), zip(*peers))]
    return sum(close) / len(close) if close else None


def _ratio_cell(field: str) -> Callable[[Sample], str]:
    def cell(sample: Sample) -> str:
        larger, by_rss = f"{sample[field]:.2f}", f"{sample[f'{field}_by_rss']:.2f}"
        return larger if larger == by_rss else f"{larger} ({by_rss})"
    return cell


def _table(results: Results, title: str, field: str, cell: Callable[[Sample], str]) -> Table:
    names = results.plan.names()
    rows = [[case.name, *(cell(results.samples(case, name)[0]) for name in names)]
            for case in results.measured(LOAD)]
    fields = [each for each in (field, f"{field}_by_rss") if each in _column(results, names[0])[0]]
    rows.append(["GEOMETRIC MEAN", *(cell({each: _mean(results, name, each) for each in fields})
                                     for name in names)])
    return Table(title, ["load", *names], rows)


def tables(results: Results) -> list[Table]:
    if not results.measured(LOAD):
        return []
    held_known = "peak_by_held" in _column(results, results.plan.subject)[0]
    basis = "as the kernel holds it (RSS, if less)" if held_known else "by RSS alone"
    peak = _table(results, f"Peak memory over peak live bytes, {basis}", "peak",
                  _ratio_cell("peak"))
    if share_close(results, results.plan.subject) is not None:
        shares = (share_close(results, name) for name in results.plan.names())
        peak.rows.append([f"within {CLOSE - 1:.0%} of the best peer",
                          *("-" if share is None else f"{share:.0%}" for share in shares)])
    return [_table(results, "CPU time in milliseconds", "cpu_seconds",
                   lambda sample: f"{1000 * sample['cpu_seconds']:.0f}"),
            _table(results, f"Mean memory over mean live bytes, {basis}", "mean",
                   _ratio_cell("mean")),
            peak]


def target_rows(results: Results) -> list[list[str]]:
    """Rows for the table of targets."""
    if not results.measured(LOAD):
        return []
    plan = results.plan
    mean, limit = _mean(results, plan.subject, "peak"), MEAN_PEAK_LIMITS[plan.command]
    rows = [["Mean of peak over live", f"<= {limit:.2f}", f"{mean:.3f}", "live bytes",
             "met" if mean <= limit else "MISSED"]]
    share = share_close(results, plan.subject)
    if plan.command == GENERATED and share is not None:
        rows.append([f"Share of loads within {CLOSE - 1:.0%} of the best peer",
                     f">= {LEAST_SHARE_CLOSE:.0%}", f"{share:.0%}",
                     ", ".join(plan.names(BASELINE, PEER)),
                     "met" if share >= LEAST_SHARE_CLOSE else "MISSED"])
    return rows
