"""The C programs and the preloaded libraries."""

import os
import shutil
import subprocess
import tempfile
import unittest
from dataclasses import replace

from harness import BenchError, cliffs, contestants, heaps, launch, programs
from harness.plan import PEER
from harness.workloads import EXTRA_WORKLOADS, WORKLOADS
from support import BUILD

GLIBC = contestants.contestant("glibc", PEER, "libc.so.6")


def run(program, *arguments, who=GLIBC, **helpers):
    command = launch.Command([str(BUILD / "bench" / program), *arguments], **helpers)
    return launch.run(BUILD, who, command, os.sched_getaffinity(0))


class Programs(unittest.TestCase):
    def test_a_checksum_follows_the_work_and_not_the_heaps_garbage(self):
        dirty = replace(GLIBC, env={"MALLOC_PERTURB_": "77"})
        chosen = {f"workloads/{each.program}": each for each in WORKLOADS + EXTRA_WORKLOADS}
        chosen = {each.program: each for each in cliffs.CLIFFS} | chosen
        for program, workload in chosen.items():
            steps = max(workload.parameters["steps"] // 200, 2)

            def checksum(who, steps):
                smaller = {key: value >> 8 for key, value in workload.parameters.items()
                           if program.startswith("cliffs/") and key in ("size", "min", "max")
                           and value > 4 << 20}
                small = replace(workload,
                                parameters=workload.parameters | smaller | {"steps": steps})
                output = run(program, *small.arguments, who=who).stdout
                return launch.key_values(output)["checksum"]

            with self.subTest(program):
                expected = checksum(GLIBC, steps)
                self.assertEqual(checksum(dirty, steps), expected)
                self.assertNotEqual(checksum(GLIBC, 2 * steps), expected)

    def test_the_buffer_cliff_tells_fresh_pages_from_reused_ones(self):
        def faults(**env):
            output = run("cliffs/buffer", "threads=1", "steps=2", "size=8388608",
                         who=replace(GLIBC, env=env)).stdout
            return float(launch.key_values(output)["figure"])

        self.assertGreaterEqual(faults(MALLOC_MMAP_THRESHOLD_="65536"), 4)
        self.assertLess(faults(MALLOC_MMAP_MAX_="0", MALLOC_TRIM_THRESHOLD_="99999999"), 1)

    def test_outputs_that_differ_only_in_bytes_that_are_no_text_are_told_apart(self):
        first, second = (launch.run(BUILD, GLIBC, launch.Command(["perl", "-e", f"print chr {n}"]),
                                    os.sched_getaffinity(0)) for n in (254, 255))
        self.assertNotEqual(first.stdout_crc, second.stdout_crc)

    def test_each_library_serves_malloc_and_does_the_same_work_in_its_own_heaps(self):
        libraries = {"tcalloc": str(BUILD / contestants.BUILT_LIBRARY), "none": "libc.so.6",
                     **{name: contestants.KNOWN_PEERS[name] for name in heaps.PEERS}}
        checksums = set()
        for name, library in libraries.items():
            with self.subTest(name):
                try:
                    who = contestants.contestant(name, PEER, library)
                except BenchError as missing:
                    self.skipTest(str(missing))
                printed = launch.key_values(run("heaps/requests", "threads=2", "steps=20", "uses=3",
                                                "blocks=50", "min=16", "max=4096", who=who).stdout)
                self.assertEqual(printed["interface"], name)
                checksums.add(printed["checksum"])
        self.assertEqual(len(checksums), 1)

    def test_each_extra_program_repeats_its_output(self):
        dirty = replace(GLIBC, env={"MALLOC_PERTURB_": "77"})
        for name, program in programs.EXTRA_PROGRAMS.items():
            with self.subTest(name):
                if not shutil.which(program):
                    self.skipTest(f"{program} is not installed")
                first, second = (launch.run(BUILD, who, programs.command(BUILD, name),
                                            os.sched_getaffinity(0)) for who in (GLIBC, dirty))
                self.assertGreater(len(first.stdout), 50_000)
                self.assertEqual(first.stdout_crc, second.stdout_crc)

    def test_bad_parameters_are_named(self):
        good = ["threads=1", "steps=1", "size=1"]
        for program, arguments, message in (
                ("workloads/loop", good[1:], "threads=N is missing"),
                ("workloads/loop", [*good, "sise=2"], "unknown parameter 'sise=2'"),
                ("workloads/loop", ["size=-1", *good[:2]], "'-1' is not"),
                ("footprint/footprint", ["nothing"], "no case is called 'nothing'"),
                ("footprint/footprint", ["tiny", "1x"], "'1x' is not")):
            done = subprocess.run([BUILD / "bench" / program, *arguments], capture_output=True,
                                  text=True)
            self.assertEqual(done.returncode, 2)
            self.assertIn(message, done.stderr)

    def test_the_meter_counts_every_call_and_times_one_in_sixteen(self):
        notes = run("workloads/loop", "threads=2", "steps=80000", "size=8", metered=True).notes
        self.assertAlmostEqual(int(notes["calls"][0]), 160_000, delta=50)
        timed = sum(int(pair.split(":")[1]) for pair in notes["latency"])
        self.assertAlmostEqual(timed, 10_000, delta=300)

    def test_the_sampler_tells_the_allocators_code_from_the_programs(self):
        def share_inside(program, *arguments):
            ticks = inside = 0
            while ticks < 50:
                sample = run(program, "threads=1", "size=8", *arguments, ticked=True).sample
                ticks, inside = ticks + sample["ticks"], inside + sample["ticks_inside"]
            return inside / ticks

        self.assertGreater(share_inside("workloads/loop", "steps=10000000"), 0.2)
        self.assertLess(share_inside("workloads/scratch", "steps=1", "writes=100000000"), 0.2)

    def test_peak_rss_is_the_samples_own(self):
        ballast = b"x" * (64 << 20)
        sample = run("workloads/buffers", "threads=1", "steps=1", "live=1", "min=8388608",
                     "max=8388608").sample
        self.assertTrue(8 << 10 < sample["peak_kib"] < len(ballast) >> 11, sample)

    def test_a_library_may_have_spaces_in_its_path(self):
        with tempfile.TemporaryDirectory(suffix=" with spaces") as directory:
            copy = contestants.contestant("copy", PEER, shutil.copy(GLIBC.library, directory))
            sample = run("workloads/loop", "threads=1", "steps=1", "size=1", who=copy).sample
        self.assertEqual(sample["served_by"], copy.library)

    def test_a_failure_to_pin_ends_the_run(self):
        with self.assertRaisesRegex(BenchError, "cannot pin"), launch.pinned({100_000}):
            pass

    def test_a_replaced_memcpy_is_refused_unless_allowed(self):
        notes = dict.fromkeys(("malloc", "free", "calloc", "realloc"), [GLIBC.library])
        notes["memcpy"] = ["/lib/libfast.so"]
        self.assertRaisesRegex(BenchError, "memcpy", launch.check_proof, GLIBC, notes, False)
        launch.check_proof(replace(GLIBC, own_memcpy=True), notes, False)


if __name__ == "__main__":
    unittest.main()
