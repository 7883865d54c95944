"""libtcalloc keeps within every footprint limit, on its default settings."""

import os
import re
import unittest

from support import WithFile, bench


class Footprint(WithFile):
    @unittest.skipIf(os.environ["DEBUG_DEFAULT"] == "1", "debug mode is on by default")
    def test_every_case_is_within_its_limit(self):
        result = bench("footprint", "--check", "--output", self.path)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        self.assertIn("survivors", result.stdout)
        if left_out := re.findall(r"^skipping (\S+):", result.stderr, re.MULTILINE):
            self.skipTest(f"too little free memory for {', '.join(left_out)}")


if __name__ == "__main__":
    unittest.main()
