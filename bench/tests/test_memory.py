"""Memory as the kernel holds it, and cases that cannot be measured."""

import subprocess
import unittest

from harness import BenchError, footprint, launch, targets
from support import BUILD, ROLES, WithFile, bench, case


def printed(program, *arguments):
    return launch.key_values(subprocess.run([BUILD / "bench" / program, *arguments], check=True,
                                            capture_output=True, text=True, timeout=300).stdout)


class Held(WithFile):
    def setUp(self):
        super().setUp()
        self.steps = printed("tests/partial_pages")
        if "nan" in self.steps["whole"]:
            self.skipTest("only root can see held memory")

    def test_the_purged_part_of_a_huge_page_counts_until_all_of_it_goes(self):
        if self.steps["all_huge"] == "no":
            self.skipTest("the kernel gave no huge pages")
        steps = {key: float(value) for key, value in self.steps.items() if key != "all_huge"}
        self.assertAlmostEqual(steps["partial"] - steps["whole"], steps["purged_mib"], delta=0.1)
        self.assertAlmostEqual(steps["released"], steps["whole"], delta=0.1)

    def test_a_case_has_both_figures_unless_rss_alone_is_asked_for(self):
        both = printed("footprint/footprint", "handoff")
        self.assertEqual(float(both["value"]), max(float(both["by_rss"]), float(both["by_held"])))
        done = bench("footprint", "--check", "--rss-only", "--subject", "libc.so.6", "--only",
                     "shrink-small", "--output", self.path)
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
