"""How figures of memory are shown, and cases that cannot be measured."""

import os
import unittest

from harness import BenchError, footprint, targets
from support import ROLES, WithFile, bench, case, printed


@unittest.skipIf(os.environ["HELD"], "this run measures held memory")
class ByRssAlone(WithFile):
    def test_make_check_measures_no_held_memory(self):
        self.assertIn("nan", printed("tests/partial_pages")["whole"])
        done = bench("footprint", "--check", "--subject", "libc.so.6", "--only", "shrink-small",
                     "--output", self.path)
        self.assertIn("Footprint, by RSS alone", done.stdout)


class Verdicts(WithFile):
    def one_case(self, sample):
        row = case("a", group="footprint")
        results = self.create([row], "footprint")
        results.add(row, 0, dict.fromkeys(ROLES, {"measure": "rss_mib", "limit": 48} | sample))
        return results

    def test_the_larger_figure_is_shown_first(self):
        results = self.one_case({"value": 261, "by_rss": 5, "by_held": 261, "within": False})
        self.assertEqual(footprint.tables(results, check=False)[0].rows[0][2], "261.0 (5.0)")

    def test_a_case_that_cannot_be_measured_is_not_called_within_its_limit(self):
        self.assertEqual(printed("stalls/stalls", "statistics")["within"], "unknown")
        results = self.one_case({"within": True})
        self.assertEqual(footprint.tables(results, check=True)[0].rows[0][-1], "not measured")
        self.assertRaisesRegex(BenchError, "no target applies", targets.misses, results)


if __name__ == "__main__":
    unittest.main()
