"""What the harness's tests share. `make check` sets BENCH_BUILD and PYTHONPATH."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from harness import launch, machine, store
from harness.plan import BASELINE, MODE, PEER, SUBJECT, Case, Contestant, Plan

BUILD = Path(os.environ["BENCH_BUILD"])
ROLES = {"tcalloc": SUBJECT, "jemalloc": BASELINE, "rival": PEER, "tuned": MODE}
MACHINE = {"processor": "Test <CPU>", "cpus": "2"}


def bench(*arguments):
    command = [sys.executable, "-B", machine.SOURCE / "bench/run", "--build", BUILD, *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=300)


def printed(program, *arguments):
    return launch.key_values(subprocess.run([BUILD / "bench" / program, *arguments], check=True,
                                            capture_output=True, text=True, timeout=300).stdout)


def case(name, family=None, group="workload", **more):
    return Case(group, name, family or name, "program", [], list(ROLES), **more)


def round_of(**seconds):
    return {name: {"seconds": seconds.get(name, 1), "cpu_seconds": 1, "peak_kib": 1024, "faults": 1}
            for name in ROLES}


class WithFile(unittest.TestCase):
    def setUp(self):
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        self.path = Path(directory.name, "samples.jsonl")

    def create(self, cases, command="speed", roles=ROLES):
        everyone = [Contestant(name, role, "/library.so", "0") for name, role in roles.items()]
        return store.create(self.path, Plan(command, everyone, cases), MACHINE)
