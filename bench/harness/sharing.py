"""Locks taken and shared cache lines written: what stands in for a machine with many cores."""

from dataclasses import replace

from .plan import SHARING, Case
from .speed import workload_case
from .store import Results
from .table import Table
from .workloads import WORKLOADS

CONFIGURE = "CPPFLAGS=-DTC_COUNT_SHARING=1"
THREAD_COUNTS = (2, 16, 64)
COUNTERS = ["arena_locks", "global_locks", "arena_writes", "global_writes"]


def cases(names: list[str]) -> list[Case]:
    threaded = {each.family: each for each in WORKLOADS if each.threads > 1}
    return [workload_case(SHARING, replace(workload, name=f"{family}-{threads}",
                                           parameters=workload.parameters | {"threads": threads}),
                          names)
            for family, workload in threaded.items() for threads in THREAD_COUNTS]


def table(results: Results) -> Table:
    rows = []
    for case in results.measured(SHARING):
        sample = results.samples(case, results.plan.subject)[0]
        rates = [f"{1000 * sample['sharing'][name] / sample['calls']:.3f}" for name in COUNTERS]
        rows.append([case.family, str(case.threads), f"{sample['calls']:,}", *rates])
    return Table("Lock acquisitions and atomic writes to shared lines, per thousand calls",
                 ["workload", "threads", "calls", *(name.replace("_", " ") for name in COUNTERS)],
                 rows)
