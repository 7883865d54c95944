"""The tables of the guards' cost."""

import unittest

from harness import guarding, report
from support import WithFile, case, round_of


class Tables(WithFile):
    def test_costs_are_multiples_of_the_baseline(self) -> None:
        program = case("lua", group="program")
        results = self.create([program], guarding.COMMAND)
        samples = round_of(jemalloc=2, tuned=50, rival=3)
        samples["tuned"]["peak_kib"] = 40 * 1024
        results.add(program, 0, samples)
        text = report.markdown(results)
        self.assertIn("| lua | 2000 | 0.5x | 1.5x | 25.0x |", text)
        self.assertIn("| lua | 1 | 1.0x | 1.0x | 40.0x |", text)


if __name__ == "__main__":
    unittest.main()
