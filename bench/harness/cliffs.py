"""The cliffs: narrow patterns of calls on which an allocator can be several times too slow."""

from dataclasses import dataclass

from . import compare
from .plan import CLIFF, Case
from .speed import method_note
from .store import Results
from .table import Table
from .workloads import KIB, MIB, Workload

COMMAND = "cliffs"
# The differences that matter here are whole factors.
ROUNDS = 3

PURGE_THREAD = "buffer-purge-thread"
# The cases that are not named for their programs.
PROGRAMS = {"calloc-half": "cliffs/calloc", "calloc-huge": "cliffs/calloc",
            PURGE_THREAD: "cliffs/buffer", "reuse-buffers": "cliffs/reuse_buffers",
            "reuse-structure": "cliffs/reuse_structure", "append": "workloads/grow"}
OPTIONS = {PURGE_THREAD: "purge_thread=1"}


def _cliff(name: str, parameters: dict[str, int]) -> Workload:
    return Workload(name, name, PROGRAMS.get(name, f"cliffs/{name}"), {"threads": 1, **parameters})


CLIFFS = [_cliff(name, parameters) for name, parameters in {
    "realloc": {"steps": 100_000, "live": 1000, "min": 16 * KIB, "max": 256 * KIB},
    "trim": {"steps": 20_000, "live": 100, "min": 16, "max": KIB},
    "aligned": {"steps": 100_000, "live": 5000, "min": 20 * KIB, "max": 20 * KIB},
    "arrays": {"steps": 100, "size": 256 * KIB},
    "buffer": {"steps": 5, "size": 200 * MIB},
    PURGE_THREAD: {"steps": 5, "size": 200 * MIB},
    "reuse-buffers": {"steps": 12, "live": 20, "min": 5 * MIB, "max": 25 * MIB},
    "reuse-structure": {"steps": 12, "size": 100 * MIB},
    "temporaries": {"steps": 20, "min": 8 * MIB, "max": 160 * MIB},
    "calloc-half": {"steps": 10_000, "size": 256 * KIB, "written": 128 * KIB},
    "calloc-huge": {"steps": 20_000, "size": 1_000_000_000, "written": 1},
    "pairs": {"steps": 5_000_000, "size": 2_000_000},
    "usable": {"steps": 5_000_000, "live": 100, "size": 20_000},
    "arena": {"steps": 10_000_000, "live": 1000, "min": 16, "max": KIB},
    "sleepers": {"steps": 20_000, "sleepers": 2000, "live": 1000, "min": 16, "max": KIB},
    "fork": {"steps": 200, "sleepers": 200},
    "append": {"steps": 20_000_000, "live": 4096, "piece_min": 1, "piece_max": 24,
               "min": 16, "max": 4 * KIB},
    "leftovers": {"steps": 10_000_000, "earlier": 500_000, "size": 100, "kept_one_in": 20,
                  "live": 4096, "min": 150, "max": 350},
    "neighbours": {"steps": 10_000_000, "sleepers": 300, "live": 4096, "min": 16, "max": 4000},
}.items()]


@dataclass(frozen=True)
class Figure:
    """What a case prints besides its time."""

    meaning: str
    limit: float


# Even in huge pages, a fresh buffer takes 100 faults.
FIGURES = {"arrays": Figure("time over that of staggered arrays", 1.3),
           PURGE_THREAD: Figure("faults a round, from the fourth", 10)}
# The peer that sets a case's limit, and how many times its time is allowed.
TIME_LIMITS = {"realloc": ("jemalloc", 1), "trim": ("glibc", 2), "aligned": ("jemalloc", 1),
               "calloc-half": ("glibc", 1.5), "calloc-huge": ("jemalloc", 1.5),
               "pairs": ("glibc", 1.5), "buffer": ("glibc", 0.5), "reuse-buffers": ("glibc", 0.5),
               "reuse-structure": ("glibc", 0.5), "usable": ("glibc", 1.25),
               "arena": ("jemalloc", 1.25), "sleepers": ("jemalloc", 1.25),
               "fork": ("jemalloc", 1.25), "append": ("jemalloc", 1),
               "leftovers": ("jemalloc", 1), "neighbours": ("jemalloc", 1)}
# These also pass if no peer is faster.
OR_LEVEL_WITH_BEST = ("buffer", "reuse-buffers", "reuse-structure")
# The same as TIME_LIMITS, but how many times the peer's speed is required.
SPEED_LIMITS = {"temporaries": ("jemalloc", 3.5)}


def cases(names: list[str]) -> list[Case]:
    return [Case(CLIFF, each.name, each.family, f"bench/{each.program}", each.arguments,
                 names, options=OPTIONS.get(each.name, "")) for each in CLIFFS]


def table(results: Results) -> Table:
    names = results.plan.names()

    def cell(case: Case, name: str, field: str, form: str) -> str:
        cut_short = any("out_of_time" in sample for sample in results.samples(case, name))
        return ">" * cut_short + format(compare.typical(results, case, name, field), form)

    def row(case: Case, measure: str, field: str, form: str) -> list[str]:
        return [f"{case.name}: {measure}", *(cell(case, name, field, form) for name in names)]

    rows = []
    for case in results.measured(CLIFF):
        if case.name != "arrays":
            rows.append(row(case, "seconds", compare.TIME, ".3f"))
            if compare.has(results, case, "kernel_seconds"):
                rows += [row(case, "in user mode", "user_seconds", ".3f"),
                         row(case, "in the kernel", "kernel_seconds", ".3f")]
            rows.append(row(case, "page faults", "faults", ",.0f"))
        if case.name in FIGURES:
            rows.append(row(case, FIGURES[case.name].meaning, "figure", ",.2f"))
    return Table(f"Cliffs (medians; less is better; {method_note(results, CLIFF)})",
                 ["case", *names], rows)
