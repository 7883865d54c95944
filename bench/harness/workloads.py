"""The allocator workloads and their parameters. `steps` is the total over all threads."""

from dataclasses import dataclass

KIB = 1 << 10
MIB = 1 << 20


@dataclass(frozen=True)
class Workload:
    """One run of a program in workloads/. Cases of one family share its weight in the mean."""

    name: str
    family: str
    program: str
    parameters: dict[str, int]

    @property
    def threads(self) -> int:
        return self.parameters["threads"]

    @property
    def arguments(self) -> list[str]:
        return [f"{name}={value}" for name, value in self.parameters.items()]


def _case(name: str, program: str = "", threads: int = 1, **parameters: int) -> Workload:
    family = name.split("-")[0]
    return Workload(name, family, program or family, {"threads": threads, **parameters})


WORKLOADS = [
    *(_case(f"loop-{n}", threads=n, steps=12_000_000 * min(n, 2), size=KIB) for n in (1, 2, 4)),
    *(_case(f"random-{n}", threads=n, steps=12_000_000 * min(n, 2), live=1024, min=4, max=32 * KIB)
      for n in (1, 2, 4)),
    _case("staging", steps=78_000, stages=4, live=64, min=4 * KIB, max=100 * KIB,
          kept_min=129, kept_max=64 * KIB),
    _case("medium", threads=16, steps=480_000, live=64, min=4 * KIB, max=256 * KIB),
    _case("realloc-small", "resize", steps=6_000_000, live=256, min=16, max=256, factor=1),
    _case("realloc-moving", "resize", steps=4_000_000, live=256, min=16, max=256, factor=4),
    _case("realloc-larger", "resize", steps=3_000_000, live=256, min=4 * KIB, max=64 * KIB,
          factor=1),
    _case("grow", steps=1_000_000, live=64, piece_min=8, piece_max=512, min=256, max=MIB),
    _case("trees", steps=12, live=4, depth=18, min=8, max=128),
    _case("handoff", threads=4, steps=2_560_000, min=16, max=4 * KIB),
    _case("server", threads=4, generations=40, steps=8_000_000, live=2000, min=8, max=1000),
    _case("buffers", steps=40, live=20, min=5 * MIB, max=25 * MIB),
    _case("scratch", threads=2, steps=800_000, size=8, writes=100),
    _case("special-calloc", "zeroed", steps=1_000_000, live=1024, min=64, max=256 * KIB),
    _case("special-aligned", "aligned", steps=2_000_000, live=1024, min=32, max=8 * KIB),
]

EXTRA_WORKLOADS = [
    _case("mixed", threads=2, steps=3_000_000, live=1024, passed_one_in=4, min=8, max=16_000),
    _case("cold", steps=1_500_000, min=16, max=256),
]

# Of each family that has threads, the case with the most.
THREADED = list({each.family: each for each in WORKLOADS + EXTRA_WORKLOADS
                 if each.threads > 1}.values())
