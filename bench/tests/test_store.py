"""The sample file."""

import unittest

from harness import BenchError, compare, machine, report, store
from support import WithFile, case, round_of

VERSION_1 = (
    '{"format": "libtcalloc-benchmark", "version": 1, "machine": {"cpus": "2"}, "plan": '
    '{"command": "speed", "seed": 1, "contestants": ['
    '{"name": "a", "role": "subject", "library": "/a.so", "sha256": "0"}, '
    '{"name": "b", "role": "baseline", "library": "/b.so", "sha256": "1"}], "cases": ['
    '{"group": "workload", "name": "loop-1", "family": "loop", "program": "loop", '
    '"arguments": [], "contestants": ["a", "b"]}]}}\n'
    '{"case": "workload/loop-1", "round": 0, '
    '"samples": {"a": {"seconds": 2}, "b": {"seconds": 3}}}\n')


class SampleFile(WithFile):
    def test_what_is_written_is_read_back(self):
        results = self.create([case("a", rounds=2)])
        results.add(results.plan.cases[0], 0, round_of(tcalloc=0.1))
        self.assertEqual(store.load(self.path), results)

    def test_version_1_stays_readable(self):
        self.path.write_text(VERSION_1)
        results = store.load(self.path)
        self.assertAlmostEqual(compare.speed(results, results.plan.cases, "a", "b").value, 1.5)

    def test_the_published_samples_are_reported_whole(self):
        # The samples of speed are only opened, as their intervals take long to compute.
        for path in machine.SOURCE.glob("docs/samples/*.jsonl"):
            results = store.load(path)
            if results.plan.command == "speed":
                continue
            text = report.markdown(results, check=True)
            self.assertEqual([each.name for each in results.plan.cases
                              if f"| {each.name} |" not in text], [])

    def test_a_later_version_is_refused_by_number(self):
        self.path.write_text(VERSION_1.replace('"version": 1', '"version": 99'))
        self.assertRaisesRegex(BenchError, "version 99", store.load, self.path)

    def test_damage_is_reported_with_its_line(self):
        for content, line in (("", 1), ("[]\n", 1), ('{"format": "x"}\n', 1),
                              (VERSION_1 + "{\n", 3), (VERSION_1.replace('"b": {', '"c": {'), 2)):
            self.path.write_text(content)
            self.assertRaisesRegex(BenchError, f"jsonl:{line}: ", store.load, self.path)

    def test_a_half_written_round_is_run_again(self):
        row = case("a", warmup=1, rounds=2)
        self.create([row]).add(row, -1, round_of())
        self.path.write_text(self.path.read_text() + '{"case": "' + "x" * 2000)
        results = store.load(self.path)
        self.assertEqual(results.pending(), [(row, 0), (row, 1)])
        results.add(row, 0, round_of())
        self.assertEqual(store.load(self.path).pending(), [(row, 1)])

    def test_existing_samples_are_not_overwritten(self):
        self.path.write_text("precious")
        self.assertRaisesRegex(BenchError, "exists", self.create, [])
        self.assertEqual(self.path.read_text(), "precious")


if __name__ == "__main__":
    unittest.main()
