"""What a run measures. A plan heads the sample file, so a run can be resumed and reported."""

from dataclasses import dataclass, field
from typing import Any

# A contestant's role. The baseline is a peer too; the control is the baseline under another name;
# a mode is another setting or build of the subject, and so is never "the best peer". Nor is an
# earlier release of the subject, against the last of which some limits are set.
SUBJECT, MODE, BASELINE, CONTROL, PEER = "subject", "mode", "baseline", "control", "peer"
EARLIER = "earlier"

# A case's group.
WORKLOAD, PROGRAM, LATENCY = "workload", "program", "latency"
# Cases that came after release 1.0 have groups of their own, so that its means stay comparable.
EXTRA_WORKLOAD, EXTRA_PROGRAM = "extra-workload", "extra-program"
LARGE_PROGRAM = "large-program"
ALL_WORKLOADS, ALL_PROGRAMS = (WORKLOAD, EXTRA_WORKLOAD), (PROGRAM, EXTRA_PROGRAM, LARGE_PROGRAM)
TIMED = ALL_WORKLOADS + ALL_PROGRAMS
CLIFF, HEAP, HOLDS, PAGES = "cliff", "heap", "holds", "pages"
# The stall cases are in the footprint group: each is run once, and judges its one figure itself.
FOOTPRINT, LOAD, SHARING = "footprint", "load", "sharing"

Sample = dict[str, Any]


@dataclass(frozen=True)
class Contestant:
    name: str
    role: str
    library: str
    sha256: str
    env: dict[str, str] = field(default_factory=dict)
    own_memcpy: bool = False


@dataclass(frozen=True)
class Case:
    """One row of a table. Each of its rounds takes one sample from each of its contestants."""

    group: str
    name: str
    family: str
    program: str
    arguments: list[str]
    contestants: list[str]
    threads: int = 1
    warmup: int = 0
    rounds: int = 1
    shared_cpu: bool = False
    ticked: bool = False
    options: str = ""  # added to every contestant's TCALLOC_OPTIONS

    @property
    def key(self) -> str:
        return f"{self.group}/{self.name}"

    @property
    def round_numbers(self) -> range:
        """Warm-up rounds have negative numbers."""
        return range(-self.warmup, self.rounds)

    def order(self, number: int) -> list[str]:
        """Every second round runs backwards, so each pair alternates; and the start rotates."""
        start = number // 2 % len(self.contestants)
        names = self.contestants[start:] + self.contestants[:start]
        return names[::-1] if number % 2 else names


@dataclass(frozen=True)
class Plan:
    command: str
    contestants: list[Contestant]
    cases: list[Case]
    seed: int = 1
    huge_pages: bool = True  # or else they are off for every sample's processes

    def names(self, *roles: str) -> list[str]:
        return [each.name for each in self.contestants if not roles or each.role in roles]

    def names_but_control(self) -> list[str]:
        return [each.name for each in self.contestants if each.role != CONTROL]

    def group(self, *groups: str) -> list[Case]:
        return [case for case in self.cases if case.group in groups]

    def contestant(self, name: str) -> Contestant:
        return next(each for each in self.contestants if each.name == name)

    @property
    def baseline(self) -> str:
        return self.names(BASELINE)[0]

    @property
    def subject(self) -> str:
        return self.names(SUBJECT)[0]
