"""Huge pages and mappings: how they are watched, turned off and judged."""

import os
import subprocess
import sys
import unittest
from dataclasses import replace
from pathlib import Path

from harness import BenchError, contestants, launch, pages, speed, store, targets, watcher
from harness.plan import BASELINE, EARLIER, LARGE_PROGRAM, PEER, PROGRAM, SUBJECT
from support import BUILD, WithFile, bench

ROLES = {"tcalloc": SUBJECT, "jemalloc": BASELINE, "old": EARLIER}


def timed(*groups):
    return [case for case in speed.timed_cases(list(ROLES)) if {case.group, case.name} & {*groups}]


class Watching(WithFile):
    def test_a_reading_counts_by_its_size(self):
        readings = [watcher.Reading(100, 0, 70), watcher.Reading(900, 800, 30)]
        self.assertEqual(watcher.summarise(readings),
                         {"huge_percent": 80, "anonymous_kib": 900, "mappings": 70})
        self.assertEqual(watcher.summarise([])["huge_percent"], 0)

    def test_a_process_that_has_ended_gives_no_reading(self):
        self.assertGreater(watcher.read_process(Path("/proc/self")).mappings, 5)
        self.assertIsNone(watcher.read_process(self.path))

    def test_a_samples_children_are_watched(self):
        script = "perl -e '$n = 30e6; $s = q(x) x $n; sleep 1'; true"
        sample = launch.run(BUILD, contestants.contestant("glibc", PEER, "libc.so.6"),
                            launch.Command(["sh", "-c", script], watched=True),
                            os.sched_getaffinity(0)).sample
        self.assertGreater(sample["anonymous_kib"], 25_000)

    def test_huge_pages_stay_off_in_a_child(self):
        script = ("import os; from harness import launch; launch.disable_huge_pages(); "
                  "os.system('cat /proc/self/status')")
        done = subprocess.run([sys.executable, "-Bc", script], capture_output=True, text=True)
        self.assertRegex(done.stdout, r"THP_enabled:\s0")

    def test_a_run_without_huge_pages_says_so_and_finds_none(self):
        done = bench("--subject", "libc.so.6", "--baseline", "glibc", "--peers", "none", "--only",
                     "realloc-larger", "--rounds", "1", "--pages", "--no-huge-pages", "--output",
                     self.path)
        self.assertRegex(done.stdout, r"(?s)Huge pages were off.*realloc-larger +0% +0%")
        self.assertFalse(store.load(self.path).plan.huge_pages)


class Judging(WithFile):
    def results(self, rows, sample_of):
        self.path.unlink(missing_ok=True)
        results = self.create(rows, roles=ROLES)
        for row in rows:
            results.add(row, 0, {name: {"seconds": 1 if name == "tcalloc" else 2,
                                        "peak_kib": 1 if name == "tcalloc" else 2}
                                 | sample_of(row, name) for name in ROLES})
        return results

    def test_only_programs_with_large_heaps_count_for_the_share(self):
        rows = timed(PROGRAM)
        for percent, missed in ((66, 0), (64, 1)):
            results = self.results(rows + pages.cases(rows, list(ROLES)), lambda row, name: (
                {"anonymous_kib": 19 << 10, "huge_percent": 0} if row.name == "lua" else
                {"anonymous_kib": 21 << 10, "huge_percent": percent}))
            self.assertEqual(len(targets.misses(results)), missed)

    def test_large_programs_stay_out_of_the_mean_of_programs(self):
        results = self.results(timed(PROGRAM, LARGE_PROGRAM), lambda row, name: {})
        means = {label: len(cases) for label, cases in speed.rows_with_means(results)}
        self.assertEqual((means["MEAN of programs"], means["MEAN of all programs"]), (7, 10))

    def test_buffers_must_have_the_lowest_peak(self):
        results = self.results(timed("buffers"),
                               lambda row, name: {"peak_kib": 3} if name == "tcalloc" else {})
        self.assertRegex("".join(targets.misses(results)), "^buffers, against the lowest")

    def test_without_huge_pages_each_case_is_held_to_the_last_release(self):
        results = self.results(timed("lua", "trees"), lambda row, name: (
            {"seconds": 0.9} if name == ("old" if row.name == "lua" else "jemalloc") else {}))
        results.plan = replace(results.plan, huge_pages=False)
        self.assertEqual([line.split(",")[0] for line in targets.misses(results)], ["lua"])
        results.plan = replace(results.plan, contestants=results.plan.contestants[:2])
        self.assertRaisesRegex(BenchError, "--earlier", targets.misses, results)


if __name__ == "__main__":
    unittest.main()
