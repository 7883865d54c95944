"""The short comparison that ./dev run ends with, for a reader who knows none of the cases."""

from . import compare
from .plan import FOOTPRINT, LOAD, PROGRAM, WORKLOAD
from .store import Results
from .table import Table

TIMED = {
    "random-1": "replace blocks of mixed sizes",
    "trees": "build and drop trees of small nodes",
    "handoff": "pass blocks from thread to thread",
    "python": "a Python script",
}
WEIGHED = {
    "stranded": "threads pass on 244 MiB of blocks",
    "phases": "hold 128 MiB at one size after another",
    "W6": "keep 60 MiB live while its sizes change",
}

# A run this short cannot tell figures apart that are closer than this.
LEVEL = 1.05


def _row(label: str, figures: dict[str, float | None]) -> list[str]:
    measured = {name: value for name, value in figures.items() if value is not None}
    best = [name for name, value in measured.items() if value <= LEVEL * min(measured.values())]
    return [label, *("failed" if value is None else f"{value:.0f}" for value in figures.values()),
            ", ".join(best)]


def tables(results: Results) -> list[Table]:
    names = results.plan.names()
    times = [_row(TIMED[case.name], {name: 1000 * compare.typical(results, case, name, compare.TIME)
                                     for name in names})
             for case in results.measured(WORKLOAD, PROGRAM)]
    peaks = [_row(TIMED[case.name], {name: compare.typical(results, case, name, "peak_kib") / 1024
                                     for name in names})
             for case in results.measured(PROGRAM)]
    peaks += [_row(WEIGHED[case.name], {name: results.samples(case, name)[0].get("value")
                                        for name in names})
              for case in results.measured(FOOTPRINT)]
    peaks += [_row(WEIGHED[case.name], {name: compare.typical(results, case, name, "peak")
                                        * compare.typical(results, case, name, "live_mib")
                                        for name in names})
              for case in results.measured(LOAD)]
    return [Table("Time in milliseconds (less is better)", ["", *names, "fastest"], times),
            Table("Peak memory in MiB (less is better)", ["", *names, "smallest"], peaks)]
