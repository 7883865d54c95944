"""The timing of holds, and the thread counts that follow from it."""

import os
import unittest

from harness import BenchError, contestants, holds, launch, saturation
from harness.plan import PEER
from support import BUILD, ROLES, WithFile, case

PROGRAM = str(BUILD / "bench/tests/known_holds")
MILLISECOND = 1_000_000


class Timing(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        glibc = contestants.contestant("glibc", PEER, "libc.so.6")
        command = launch.Command([PROGRAM], holds_timed=True)
        finished = launch.run(BUILD, glibc, command, os.sched_getaffinity(0))
        found = holds.read(PROGRAM, finished.notes)
        cls.locks = {each["name"]: each["callers"] for each in found["locks"]}
        cls.lines = {each["name"]: each["writes"] for each in found["lines"]}

    def test_work_under_a_lock_counts_and_time_off_the_cpu_does_not(self):
        total = self.locks["outer"]["work_and_sleep"]
        self.assertEqual(total["holds"], 3)
        self.assertTrue(3 * MILLISECOND <= total["nanoseconds"] < 30 * MILLISECOND, total)

    def test_a_system_call_counts_for_every_lock_held_but_a_wait_for_none(self):
        for lock in ("outer", "inner"):
            calls = {key: count for key, count in self.locks[lock]["nest"].items() if "in " in key}
            self.assertEqual(calls, {"in madvise": 1})

    def test_writes_to_a_line_under_one_hold_count_once(self):
        self.assertEqual(self.lines, {"counters": 1})

    def test_an_ordinary_build_is_refused(self):
        self.assertRaisesRegex(BenchError, "no holds", holds.read, PROGRAM, {"hold": []})


class Figures(WithFile):
    def test_the_busiest_instance_sets_the_count_and_each_use_costs_a_miss(self):
        pace, many = case("a-2", "a", rounds=2), case("a-16", "a", group="holds", threads=16)
        results = self.create([pace, many], "saturation")
        for number, seconds in enumerate((9, 1 / saturation.LONGER)):
            results.add(pace, number, dict.fromkeys(ROLES, {"cpu_seconds": seconds}))
        locks = [{"name": "arenas", "callers": {"refill": {
            "holds": count, "nanoseconds": 100 * count, "in mmap": 2}}} for count in (10, 100_000)]
        results.add(many, 0, dict.fromkeys(ROLES, {
            "locks": locks, "lines": [{"name": "resident", "writes": 10_000}]}))
        summary, details = saturation.tables(results)
        self.assertEqual(summary.rows, [["a", "16", "arenas", "50", "resident", "1,000"]])
        self.assertEqual([row[2:] for row in details.rows], [
            ["lock arenas", "50", "100", "100", "refill 100%", "2 mmap in refill"]])


if __name__ == "__main__":
    unittest.main()
