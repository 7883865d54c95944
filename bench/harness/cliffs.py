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

CLIFFS = [Workload(name, name, name, {"threads": 1, **parameters}) for name, parameters in {
    "realloc": {"steps": 100_000, "live": 1000, "min": 16 * KIB, "max": 256 * KIB},
    "trim": {"steps": 20_000, "live": 100, "min": 16, "max": KIB},
    "aligned": {"steps": 100_000, "live": 5000, "min": 20 * KIB, "max": 20 * KIB},
    "arrays": {"steps": 100, "size": 256 * KIB},
    "buffer": {"steps": 5, "size": 200 * MIB},
}.items()]


@dataclass(frozen=True)
class Figure:
    """What a case prints besides its time."""

    meaning: str
    limit: float


# Even in huge pages, a fresh buffer takes 100 faults.
FIGURES = {"arrays": Figure("time over that of staggered arrays", 1.3),
           "buffer": Figure("faults a round, from the fourth", 10)}
# The peer that sets a case's limit, and how many times its time is allowed.
TIME_LIMITS = {"realloc": ("jemalloc", 1), "trim": ("glibc", 2), "aligned": ("jemalloc", 1)}


def cases(names: list[str]) -> list[Case]:
    return [Case(CLIFF, each.name, each.family, f"bench/cliffs/{each.program}", each.arguments,
                 names) for each in CLIFFS]


def table(results: Results) -> Table:
    names = results.plan.names()

    def row(case: Case, measure: str, field: str, form: str) -> list[str]:
        return [f"{case.name}: {measure}",
                *(format(compare.typical(results, case, name, field), form) for name in names)]

    rows = []
    for case in results.measured(CLIFF):
        if case.name != "arrays":
            rows += [row(case, "seconds", compare.TIME, ".3f"),
                     row(case, "page faults", "faults", ",.0f")]
        if case.name in FIGURES:
            rows.append(row(case, FIGURES[case.name].meaning, "figure", ",.2f"))
    return Table(f"Cliffs (medians; less is better; {method_note(results, CLIFF)})",
                 ["case", *names], rows)
