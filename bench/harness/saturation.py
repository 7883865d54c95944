"""Many cores, on paper: at how many threads a lock or a cache line would never be free.

If the work takes W seconds of CPU time and keeps one lock busy for B of them, then W / B threads
with a core each would keep it busy all the time.
"""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from .builds import built
from .plan import BASELINE, HOLDS, SUBJECT, WORKLOAD, Case, Contestant, Sample
from .speed import workload_case
from .store import Results
from .table import Table
from .workloads import THREADED, Workload

COMMAND = "saturation"
TIMED_BUILD, PLAIN_BUILD = "holds", "plain"
# The pace of a thread that has a core to itself is measured with this many.
PACE_THREADS, PACE_ROUNDS = 2, 3
# One thread for each arena, and then eight.
THREAD_COUNTS = (16, 128)
# Many threads do this many times the steps, or starting and growing would be most of their work.
LONGER = 4
# A cache line's move between two cores of a large machine.
MISS_NS = 100
# The second table lists what saturates below this many threads.
OF_CONCERN = 256
CALLERS_SHOWN = 3


def everyone(build: Path) -> list[Contestant]:
    return [built(build, TIMED_BUILD, SUBJECT, cppflags="-DTC_TIME_HOLDS=1 -include sys/holds.h"),
            built(build, PLAIN_BUILD, BASELINE)]


def _case(group: str, workload: Workload, threads: int, build: str, longer: int = 1) -> Case:
    parameters = workload.parameters | {"threads": threads,
                                        "steps": workload.parameters["steps"] * longer}
    if "generations" in parameters and threads == THREAD_COUNTS[-1]:
        # All generations exist at once, and so many threads cannot be started.
        parameters["generations"] //= 2
    changed = replace(workload, name=f"{workload.family}-{threads}", parameters=parameters)
    return workload_case(group, changed, [build])


def cases() -> list[Case]:
    return [case for workload in THREADED for case in (
        replace(_case(WORKLOAD, workload, PACE_THREADS, PLAIN_BUILD), rounds=PACE_ROUNDS),
        *(_case(HOLDS, workload, threads, TIMED_BUILD, LONGER) for threads in THREAD_COUNTS))]


@dataclass(frozen=True)
class Bottleneck:
    name: str
    uses: int
    held_ns: float = 0
    callers: str = ""
    system_calls: str = ""

    @property
    def busy_seconds(self) -> float:
        return (self.held_ns + self.uses * MISS_NS) / 1e9


def _lock(lock: Sample) -> Bottleneck:
    total: Counter[str] = Counter()
    busy: Counter[str] = Counter()
    calls = []
    for caller, counts in lock["callers"].items():
        total.update(counts)
        busy[caller] = counts["nanoseconds"] + counts["holds"] * MISS_NS
        calls += [f"{times:,} {key.removeprefix('in ')} in {caller}"
                  for key, times in counts.items() if key.startswith("in ")]
    callers = (f"{caller} {time / busy.total():.0%}"
               for caller, time in busy.most_common(CALLERS_SHOWN))
    return Bottleneck(lock["name"], total["holds"], total["nanoseconds"], ", ".join(callers),
                      ", ".join(sorted(calls)))


def _busiest_of_each_name(found: list[Bottleneck]) -> list[Bottleneck]:
    """The busiest first. The arenas share one name, as do the spaces."""
    by_name = {each.name: each for each in sorted(found, key=lambda each: each.busy_seconds)}
    return sorted(by_name.values(), key=lambda each: -each.busy_seconds)


def _work_seconds(results: Results, case: Case) -> float | None:
    """The case's CPU time if every thread kept the pace that two do. None until that is known."""
    for pace in results.measured(WORKLOAD):
        if pace.family == case.family:
            samples = results.samples(pace, pace.contestants[0])
            return LONGER * min(float(each["cpu_seconds"]) for each in samples)
    return None


def tables(results: Results) -> list[Table]:
    summary, details = [], []
    for case in results.measured(HOLDS):
        if (work := _work_seconds(results, case)) is None:
            continue
        sample = results.samples(case, results.plan.subject)[0]
        locks = _busiest_of_each_name([_lock(each) for each in sample["locks"]])
        lines = _busiest_of_each_name([Bottleneck(each["name"], each["writes"])
                                       for each in sample["lines"]])
        where = [case.family, str(case.threads)]
        summary.append(where + [cell for each in (locks[0], lines[0])
                                for cell in (each.name, f"{work / each.busy_seconds:,.0f}")])
        for kind, found in (("lock", locks), ("line", lines)):
            details += [[*where, f"{kind} {each.name}", f"{work / each.busy_seconds:,.0f}",
                         f"{each.uses / work / 1000:.3g}",
                         f"{each.held_ns / each.uses:,.0f}" if kind == "lock" else "",
                         each.callers, each.system_calls]
                        for each in found if work / each.busy_seconds < OF_CONCERN]
    return [Table("Threads that would saturate the busiest lock, and the busiest cache line",
                  ["workload", "run with", "lock", "threads", "line", "threads"], summary),
            Table(f"What would saturate below {OF_CONCERN} threads",
                  ["workload", "run with", "what", "threads", "uses in a thread's ms",
                   "ns a hold", "callers", "system calls under it"], details)]
