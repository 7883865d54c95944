"""libtcalloc keeps within these footprint limits, on its default settings."""

import os
import re
import unittest

from support import WithFile, bench

# "bench/footprint/footprint list" names the others.
CASES = ["survivors", "turns", "idle", "parked", "stranded", "cache", "tiny", "phases", "churn",
         "reuse-buffers", "reuse-structure", "shifting"]

# Whether to judge by the larger of RSS and what the kernel holds, where root can see that.
JUDGE_BY_HELD_MEMORY = False


class Footprint(WithFile):
    @unittest.skipIf(os.environ["DEBUG_DEFAULT"] == "1", "debug mode is on by default")
    def test_every_case_is_within_its_limit(self):
        result = bench("footprint", "--check", "--only", ",".join(CASES), "--output", self.path,
                       *([] if JUDGE_BY_HELD_MEMORY else ["--rss-only"]))
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        self.assertIn("survivors", result.stdout)
        if left_out := re.findall(r"^skipping (\S+):", result.stderr, re.MULTILINE):
            self.skipTest(f"too little free memory for {', '.join(left_out)}")
        if unseen := re.findall(r"^(\S+) .* not measured$", result.stdout, re.MULTILINE):
            self.skipTest(f"too few rights to measure {', '.join(unseen)}")


if __name__ == "__main__":
    unittest.main()
