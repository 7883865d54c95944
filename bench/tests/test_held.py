"""The meter of held memory. It reads /proc/kpageflags, so only `make check-held` runs this."""

import unittest

from support import WithFile, bench, printed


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


if __name__ == "__main__":
    unittest.main()
