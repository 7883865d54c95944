"""What each mechanism buys: the default library against builds that lack one."""

from dataclasses import dataclass
from pathlib import Path

from . import BenchError, compare
from .builds import built
from .contestants import control_for
from .plan import BASELINE, MODE, WORKLOAD, Case, Contestant
from .speed import workload_case
from .stats import Estimate
from .store import Results
from .table import Table
from .workloads import WORKLOADS

DEFAULT = "default"


@dataclass(frozen=True)
class Variant:
    name: str
    configure: str
    workloads: tuple[str, ...]


FAST_PATH = ("loop-1", "loop-4", "random-1", "random-4")
VARIANTS = [
    Variant("free-calls", "CPPFLAGS=-DTC_VARIANT_FREE_CALLS=1", FAST_PATH),
    Variant("no-checks", "CPPFLAGS=-DTC_VARIANT_NO_CHECKS=1", FAST_PATH),
    *(Variant(f"lists-{1 << log}", f"CPPFLAGS=-DTC_LISTS_PER_DOUBLING_LOG={log}", ("staging",))
      for log in (0, 1, 2)),
    Variant("one-arena", "--with-arenas=1", ("medium",)),
    Variant("general-realloc", "CPPFLAGS=-DTC_VARIANT_GENERAL_REALLOC=1",
            ("realloc-small", "realloc-moving", "realloc-larger")),
]


def prepare(build: Path, chosen: list[Variant]) -> tuple[list[Contestant], list[Case]]:
    default = built(build, DEFAULT, BASELINE)
    control = control_for(default)
    contestants = [default, control]
    for variant in chosen:
        contestants.append(built(build, variant.name, MODE, variant.configure))
        if contestants[-1].sha256 == default.sha256:
            raise BenchError(f"{variant.name}: {variant.configure} does not change the library")
    cases = []
    for workload in WORKLOADS:
        if names := [variant.name for variant in chosen if workload.name in variant.workloads]:
            cases.append(workload_case(WORKLOAD, workload, [DEFAULT, control.name, *names]))
    return contestants, cases


def _precisely(estimate: Estimate) -> str:
    return f"{estimate.value:.3f} ({estimate.low:.3f}-{estimate.high:.3f})"


def table(results: Results) -> Table:
    rows = [[name, case.name,
             _precisely(compare.ratio(results, [case], compare.TIME, DEFAULT, name)),
             f"{compare.speed(results, [case], DEFAULT, name).value:.2f}",
             *(f"{compare.typical(results, case, each, 'peak_kib') / 1024:.1f}"
               for each in (name, DEFAULT))]
            for name in results.plan.names() if name != DEFAULT
            for case in results.measured(WORKLOAD) if name in case.contestants]
    return Table("The default library against each variant (95% intervals)",
                 ["variant", "workload", "default's time ratio", "default's speed", "variant MiB",
                  "default MiB"], rows)
