"""libtcalloc keeps within these footprint limits, on its default settings."""

import os
import re
import unittest

from support import WithFile, bench

# "bench/footprint/footprint list" names the others.
CASES = ["survivors", "turns", "idle", "parked", "stranded", "cache", "tiny", "phases", "churn",
         "reuse-structure-purge-thread", "shifting", "survivors-trim", "sparse-calloc",
         "part-used-256k", "part-used-1m", "part-used-8k", "shrink-small", "shrink-huge",
         "calloc-again", "sleepers", "handoff", "limit-after-trim", "mlockall", "bursts",
         "doubling", "shrink-to-fit"]


class Footprint(WithFile):
    @unittest.skipIf(os.environ["DEBUG_DEFAULT"] == "1", "debug mode is on by default")
    def test_every_case_is_within_its_limit(self):
        result = bench("footprint", "--check", "--only", ",".join(CASES), "--output", self.path)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        self.assertIn("survivors", result.stdout)
        if left_out := re.findall(r"^skipping (\S+):", result.stderr, re.MULTILINE):
            self.skipTest(f"too little free memory for {', '.join(left_out)}")
        if unseen := re.findall(r"^(\S+) .* not measured$", result.stdout, re.MULTILINE):
            self.skipTest(f"too few rights to measure {', '.join(unseen)}")


if __name__ == "__main__":
    unittest.main()
