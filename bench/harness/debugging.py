"""The contestants and cases that measure debug mode."""

import platform
import shutil
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from .builds import step
from .contestants import BUILT_LIBRARY, contestant
from .plan import BASELINE, MODE, SUBJECT, WORKLOAD, Case, Contestant
from .speed import workload_case
from .workloads import KIB, Workload

# A quarantine that fits the second-level cache, so that memory does not set the pace.
CYCLE_OPTIONS = "debug=1,stack_depth=0,quarantine=256k"
CYCLE_SIZES = (64, 96, 128, 192, 256, KIB, 4 * KIB, 64 * KIB)
VECTORS = {"x86_64": ["sse2"]}.get(platform.machine(), [])


def with_tools(args: Namespace) -> Namespace:
    """The command line that sets debug mode beside other debugging allocators."""
    return Namespace(**vars(args) | {
        "only": args.only or "programs",
        "baseline": "glibc",
        "peers": "none",
        "mode": ["no-traces=debug=1,stack_depth=0", "traces=debug=1", *args.mode],
        "peer": ["gperftools-debug=libtcmalloc_minimal_debug.so.4", "asan=libasan.so"],
        "own_memcpy": ["asan"],
        "env": ["asan:ASAN_OPTIONS=detect_leaks=0:verify_asan_link_order=0"],
    })


def _rebuilt(build: Path, name: str, role: str, flags: str, objects: str) -> Contestant:
    """The build's library, with some objects of debug/ compiled again under other flags."""
    directory = build / f"src-{name}"
    shutil.rmtree(directory, ignore_errors=True)
    shutil.copytree(build / "src", directory, symlinks=True)
    for each in objects.split():
        (directory / f"debug/{each}.lo").unlink()
    step(directory, "make", "libtcalloc.la", f"CPPFLAGS={flags}", "-o", "Makefile")
    library = contestant(name, role, str(directory / ".libs/libtcalloc.so"))
    return replace(library, env={"TCALLOC_OPTIONS": CYCLE_OPTIONS})


def pattern_builds(build: Path) -> list[Contestant]:
    """Each version of the fill and validator, and the best with other limits to its inline path."""
    best = contestant("best", SUBJECT, str(build / BUILT_LIBRARY))
    return [
        replace(best, env={"TCALLOC_OPTIONS": CYCLE_OPTIONS}),
        *(_rebuilt(build, name, BASELINE if name == "word" else MODE,
                   f"-DTC_VARIANT_PATTERN='\"{name}\"'", "pattern")
          for name in ["word", "portable", *VECTORS]),
        *(_rebuilt(build, f"inline-{size}", MODE, f"-DTC_PATTERN_SHORT={size}",
                   "alloc free quarantine") for size in (64, 256)),
    ]


def cycle_cases(names: list[str]) -> list[Case]:
    return [workload_case(WORKLOAD, Workload(f"cycle-{size}", f"cycle{size}", "loop", {
        "threads": 1, "size": size, "steps": (1 << 29) // (size + 512)}), names)
        for size in CYCLE_SIZES]
