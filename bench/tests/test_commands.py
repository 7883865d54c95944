"""bench/run from outside. glibc plays every part, so no peer needs to be installed."""

import unittest

from harness import store
from support import WithFile, bench

GLIBC = ["--subject", "libc.so.6", "--baseline", "glibc", "--peers", "none"]


class Commands(WithFile):
    def measure(self, *arguments):
        return bench(*GLIBC, "--only", "realloc-larger", "--rounds", "2", "--output", self.path,
                     *arguments)

    def assert_refused(self, done, message):
        self.assertEqual(done.returncode, 2, done.stderr)
        self.assertIn(message, done.stderr)
        self.assertNotIn("Traceback", done.stderr)

    def test_a_run_is_saved_resumed_and_reported(self):
        self.assertEqual(self.measure("--shared-cpu").returncode, 0)
        kept = "".join(self.path.read_text().splitlines(keepends=True)[:-1])
        self.path.write_text(kept)
        self.assertIn("unfinished", bench("report", self.path).stdout)
        self.assertEqual(bench("resume", self.path).returncode, 0)
        self.assertTrue(self.path.read_text().startswith(kept))
        results = store.load(self.path)
        samples = results.samples(results.plan.cases[0], "glibc-again")
        self.assertEqual([each["served_by"].split("/")[-1] for each in samples], ["libc.so.6"] * 2)
        self.assertIn("| realloc-larger* |", bench("report", self.path).stdout)

    def test_a_run_is_not_resumed_on_another_library(self):
        self.measure()
        header = self.path.read_text().splitlines(keepends=True)[0]
        self.path.write_text(header.replace('"sha256": "', '"sha256": "0'))
        self.assert_refused(bench("resume", self.path), "has changed")

    def test_a_library_that_does_not_serve_malloc_is_refused(self):
        self.assert_refused(self.measure("--peer", "fake=libm.so.6"), "fake: malloc was served by")

    def test_a_file_that_is_no_library_is_refused(self):
        self.assert_refused(self.measure("--peer", f"fake={__file__}"), "fake: malloc was served")

    def test_bad_arguments_are_named_and_nothing_is_written(self):
        for arguments, message in (
                (["--rounds", "0"], "'0' is not"),
                (["--only", "lop"], "'lop' is not one of"),
                (["--peers", "hoard"], "'hoard' is not one of"),
                (["--peer", "x"], "NAME=PATH"),
                (["--peer", "x=/no/such.so"], "no library /no/such.so"),
                (["--peer", "tcalloc=libc.so.6"], "two contestants"),
                (["--env", "nobody:A=1"], "'nobody' is not one of"),
                (["--scale", "2"], "does not take --scale")):
            with self.subTest(arguments):
                self.assert_refused(self.measure(*arguments), message)
                self.assertFalse(self.path.exists())
        self.assert_refused(bench("report"), "needs a sample file")
        self.assert_refused(bench("report", self.path), "No such file")

    def test_a_check_with_nothing_to_judge_does_not_pass(self):
        self.assert_refused(self.measure("--check"), "no target applies")

    def test_a_mode_may_not_take_the_controls_name(self):
        done = bench("overhead", "--subject", "libc.so.6", "--mode", "tcalloc-again=debug=1")
        self.assert_refused(done, "two contestants")

    def test_a_footprint_check_fails_over_a_limit(self):
        # This threshold makes glibc map and unmap every buffer.
        done = bench("footprint", "--check", "--subject", "libc.so.6", "--only",
                     "reuse-buffers-purge-thread",
                     "--env", "tcalloc:MALLOC_MMAP_THRESHOLD_=65536", "--output", self.path)
        self.assertEqual(done.returncode, 1, done.stderr)
        self.assertIn("reuse-buffers-purge-thread: refaulted_percent is", done.stderr)


if __name__ == "__main__":
    unittest.main()
