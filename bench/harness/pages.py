"""The timed cases as the kernel sees them: its time, their huge pages and their mappings."""

from collections.abc import Callable
from dataclasses import replace
from statistics import mean

from . import compare
from .plan import PAGES, TIMED, Case, Sample
from .programs import EXECUTABLES
from .store import Results
from .table import Table

# A smaller heap has too few huge pages for its share to mean much.
LEAST_HEAP_MIB = 20


def cases(timed: list[Case], names: list[str]) -> list[Case]:
    return [replace(case, group=PAGES, contestants=names, warmup=0, rounds=1, shared_cpu=False)
            for case in timed]


def programs_with_large_heaps(results: Results) -> list[Case]:
    """By the smallest of the contestants' heaps, so that waste does not bring a program in."""
    return [case for case in results.measured(PAGES) if case.name in EXECUTABLES and all(
        compare.typical(results, case, name, "anonymous_kib") > LEAST_HEAP_MIB << 10
        for name in case.contestants)]


def mean_huge_percent(results: Results, chosen: list[Case], name: str) -> float:
    return mean(compare.typical(results, case, name, "huge_percent") for case in chosen)


def time_table(results: Results) -> Table:
    def cell(case: Case, name: str) -> str:
        return " / ".join(f"{1000 * compare.typical(results, case, name, field):.0f}"
                          for field in ("user_seconds", "kernel_seconds"))

    names = results.plan.names_but_control()
    return Table("Milliseconds in user mode / in the kernel", ["case", *names],
                 [[case.name, *(cell(case, name) for name in names)]
                  for case in results.measured(*TIMED)
                  if compare.has(results, case, "kernel_seconds")])


def tables(results: Results) -> list[Table]:
    names = results.plan.names_but_control()

    def table(title: str, show: Callable[[Sample], str]) -> Table:
        return Table(title, ["case", *names],
                     [[case.name, *(show(results.samples(case, name)[0]) for name in names)]
                      for case in results.measured(PAGES)])

    huge = table("Share of anonymous memory on huge pages, over the run",
                 lambda sample: f"{sample['huge_percent']:.0f}%")
    if len(large := programs_with_large_heaps(results)) > 1:
        huge.rows.append([f"MEAN of programs over {LEAST_HEAP_MIB} MiB", *(
            f"{mean_huge_percent(results, large, name):.0f}%" for name in names)])
    return [huge, table("Most mappings", lambda sample: f"{sample['mappings']:,}")]
