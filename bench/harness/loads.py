"""The changing workloads and the generated loads: their plan and their tables."""

import re
from collections.abc import Callable
from statistics import fmean, geometric_mean

from . import BenchError, compare
from .plan import BASELINE, LOAD, PEER, Case
from .store import Results
from .table import Table

CHANGING, GENERATED = "changing", "generated"
SMALL, LARGE = "small", "large"

# bench/loads/recipe.c draws large loads from these.
LARGE_SEEDS = range(100_000, 200_000)
# A policy that is tuned on some loads is flattered by them, so the figures come from others.
SEEDS = {"tuning": range(1, 31), "publishing": range(1001, 1031),
         "large-tuning": range(100_001, 100_013), "large-publishing": range(101_001, 101_013)}
MOST_SEEDS = 10_000

# How far above the best peer's peak a load may be, and still count as close to it.
CLOSE = 1.15

# Makes a cell of a table, given the way to a field's figure.
Cell = Callable[[Callable[[str], float]], str]


def changing_cases(names: list[str]) -> list[Case]:
    return [Case(LOAD, f"W{number}", CHANGING, "bench/loads/changing", [str(number)], names)
            for number in range(1, 9)]


def _seed_range(text: str) -> range:
    if text in SEEDS:
        return SEEDS[text]
    match = re.fullmatch(r"([1-9][0-9]{0,8})(?:-([0-9]{1,9}))?", text)
    seeds = range(int(match[1]), int(match[2] or match[1]) + 1) if match else range(0)
    if not 0 < len(seeds) <= MOST_SEEDS:
        raise BenchError(f"--seeds takes {', '.join(SEEDS)}, a number from 1 up, or FIRST-LAST "
                         f"with at most {MOST_SEEDS} seeds, not '{text}'")
    return seeds


def parse_seeds(text: str) -> list[int]:
    return list(dict.fromkeys(seed for part in text.split(",") for seed in _seed_range(part)))


def generated_cases(names: list[str], seeds: list[int]) -> list[Case]:
    return [Case(LOAD, f"seed-{seed}", LARGE if seed in LARGE_SEEDS else GENERATED,
                 "bench/loads/generated", [str(seed)], names) for seed in seeds]


def by_size(results: Results) -> dict[str, list[Case]]:
    """Small and large loads never share a mean."""
    kinds: dict[str, list[Case]] = {}
    for case in results.measured(LOAD):
        kinds.setdefault(LARGE if case.family == LARGE else SMALL, []).append(case)
    return kinds


def _column(results: Results, cases: list[Case], name: str, field: str) -> list[float]:
    return [compare.typical(results, case, name, field) for case in cases]


def mean(results: Results, cases: list[Case], name: str, field: str) -> float:
    return geometric_mean(_column(results, cases, name, field))


def _rivals(results: Results, name: str) -> list[str]:
    return [peer for peer in results.plan.names(BASELINE, PEER) if peer != name]


def best_peer(results: Results, cases: list[Case], name: str, field: str) -> str | None:
    """The peer other than `name` whose mean is the lowest, if any ran."""
    means = {peer: mean(results, cases, peer, field) for peer in _rivals(results, name)}
    return min(means, key=means.__getitem__) if means else None


def share_close(results: Results, cases: list[Case], name: str) -> float | None:
    """The share of loads on which it is close to the best peer other than itself, if any ran."""
    peers = [_column(results, cases, peer, "peak") for peer in _rivals(results, name)]
    close = [own <= CLOSE * min(theirs)
             for own, theirs in zip(_column(results, cases, name, "peak"), zip(*peers))]
    return sum(close) / len(close) if close else None


def _speed_over_best(results: Results, cases: list[Case], name: str) -> float | None:
    best = best_peer(results, cases, name, "cpu_seconds")
    return None if best is None else (mean(results, cases, best, "cpu_seconds")
                                      / mean(results, cases, name, "cpu_seconds"))


def _ratio_cell(field: str) -> Cell:
    def cell(figure: Callable[[str], float]) -> str:
        larger, by_rss = f"{figure(field):.2f}", f"{figure(f'{field}_by_rss'):.2f}"
        return larger if larger == by_rss else f"{larger} ({by_rss})"
    return cell


def _table(results: Results, cases: list[Case], title: str, cell: Cell,
           geometric: bool = True) -> Table:
    def average(values: list[float]) -> float:
        return geometric_mean(values) if geometric and len(values) > 1 else fmean(values)

    def averaged(chosen: list[Case], name: str) -> str:
        return cell(lambda field: average(_column(results, chosen, name, field)))

    names = results.plan.names()
    rows = [(case.name, [case]) for case in cases]
    rows.append(("GEOMETRIC MEAN" if geometric else "MEAN", cases))
    return Table(title, ["load", *names],
                 [[label, *(averaged(chosen, name) for name in names)] for label, chosen in rows])


def _add_row(table: Table, label: str, form: str, figure: Callable[[str], float | None]) -> None:
    figures = [figure(name) for name in table.heading[1:]]
    if figures[0] is not None:
        table.rows.append([label, *("-" if each is None else format(each, form)
                                    for each in figures)])


def _kernel_tables(results: Results, cases: list[Case]) -> list[Table]:
    cells: dict[str, Cell] = {
        "Milliseconds in user mode / in the kernel": lambda figure:
            f"{1000 * figure('user_seconds'):.0f} / {1000 * figure('kernel_seconds'):.0f}",
        "Share of anonymous memory on huge pages, over the run / most mappings": lambda figure:
            f"{figure('huge_percent'):.0f}% / {figure('mappings'):,.0f}"}
    return [_table(results, cases, title, cell, geometric=False) for title, cell in cells.items()
            if compare.has(results, cases[0], "huge_percent")]


def _tables(results: Results, cases: list[Case]) -> list[Table]:
    held_known = compare.has(results, cases[0], "peak_by_held")
    basis = "as the kernel holds it (RSS, if less)" if held_known else "by RSS alone"
    time = _table(results, cases, "CPU time in milliseconds",
                  lambda figure: f"{1000 * figure('cpu_seconds'):.0f}")
    _add_row(time, "speed over the best peer's", ".2f",
             lambda name: _speed_over_best(results, cases, name))
    peak = _table(results, cases, f"Peak memory over peak live bytes, {basis}", _ratio_cell("peak"))
    _add_row(peak, f"within {CLOSE - 1:.0%} of the best peer", ".0%",
             lambda name: share_close(results, cases, name))
    return [time, *_kernel_tables(results, cases),
            _table(results, cases, f"Mean memory over mean live bytes, {basis}",
                   _ratio_cell("mean")),
            peak]


def tables(results: Results) -> list[Table]:
    return [table for cases in by_size(results).values() for table in _tables(results, cases)]
