"""Locks taken and shared cache lines written: what stands in for a machine with many cores."""

from dataclasses import replace

from .plan import SHARING, Case
from .speed import workload_case
from .store import Results
from .table import Table
from .workloads import THREADED

CONFIGURE = "CPPFLAGS=-DTC_COUNT_SHARING=1"
THREAD_COUNTS = (2, 16, 64)
COUNTERS = ["arena_locks", "shard_locks", "global_locks", "arena_writes", "global_writes"]


def cases() -> list[Case]:
    return [workload_case(SHARING, replace(workload, name=f"{workload.family}-{threads}",
                                           parameters=workload.parameters | {"threads": threads}),
                          [])
            for workload in THREADED for threads in THREAD_COUNTS]


def _table(results: Results, name: str) -> Table:
    """A counter that stayed at zero throughout, as debug mode's do without it, has no column."""
    samples = [(case, results.samples(case, name)[0]) for case in results.measured(SHARING)]
    counters = [counter for counter in COUNTERS
                if any(sample["sharing"].get(counter) for _, sample in samples)]
    rows = [[case.family, str(case.threads), f"{sample['calls']:,}",
             *(f"{1000 * sample['sharing'][each] / sample['calls']:.3f}" for each in counters)]
            for case, sample in samples]
    mode = "" if name == results.plan.subject else f": {name}"
    return Table(f"Lock acquisitions and atomic writes to shared lines, per thousand calls{mode}",
                 ["workload", "threads", "calls", *(each.replace("_", " ") for each in counters)],
                 rows)


def tables(results: Results) -> list[Table]:
    return [_table(results, name) for name in results.plan.names()]
