"""The changing workloads and the generated loads. glibc runs them, so no peer is needed."""

import os
import re
import subprocess
import unittest
import zlib
from collections import defaultdict
from dataclasses import replace

from harness import BenchError, launch, loads, report, targets
from harness.plan import BASELINE, EARLIER, SUBJECT
from support import BUILD, ROLES, WithFile, bench, case

# A load of few blocks, which several threads allocate and free.
QUICK_SEED = "358"


def program(name, *arguments, **env):
    return subprocess.run([BUILD / "bench/loads" / name, *arguments], capture_output=True,
                          text=True, timeout=300, env=os.environ | env)


def figures(name, *arguments, **env):
    return launch.key_values(program(name, *arguments, **env).stdout)


class Programs(unittest.TestCase):
    def test_a_loads_own_records_do_not_count(self):
        # glibc gives each 100-byte block 112 bytes, and the records would add 16 or more.
        printed = figures("changing", "1")
        self.assertAlmostEqual(float(printed["peak_by_rss"]), 1.12, delta=0.04)
        self.assertAlmostEqual(float(printed["mean_by_rss"]), 1.12, delta=0.04)
        self.assertEqual(printed["live_mib"], "60.0")

    def test_a_seed_makes_the_same_calls_on_any_heap(self):
        self.assertNotIn("threads=1 ", program("generated", QUICK_SEED, "recipe").stdout)
        plain = figures("generated", QUICK_SEED)
        other = figures("generated", QUICK_SEED, MALLOC_PERTURB_="77", MALLOC_ARENA_MAX="1")
        self.assertNotEqual(plain["checksum"], "0")
        for key in ("checksum", "live_mib"):
            self.assertEqual(plain[key], other[key])

    def test_each_range_of_seeds_draws_every_kind_of_phase(self):
        self.assertFalse(set(loads.SEEDS["tuning"]) & set(loads.SEEDS["publishing"]))
        for seeds in (loads.SEEDS["tuning"], loads.SEEDS["publishing"]):
            recipes = {program("generated", str(seed), "recipe").stdout for seed in seeds}
            self.assertEqual(len(recipes), len(seeds))
            drawn = defaultdict(set)
            for line in "".join(recipes).splitlines():
                for key, value in launch.key_values(line).items():
                    drawn[key].add(value)
            kinds = {"threads": 4, "death": 3, "surviving": 6, "calls": 6, "touched": 3,
                     "freed_by": 3}
            self.assertEqual({key: len(drawn[key]) for key in kinds}, kinds)
            sizes = [int(size) for text in drawn["sizes"]
                     for size in text.replace("-", ",").split(",")]
            self.assertTrue(min(sizes) < 40 and max(sizes) > 1 << 20, sizes)

    def test_published_seeds_keep_their_loads(self):
        recipes = "".join(program("generated", str(seed), "recipe").stdout
                          for seed in loads.SEEDS["publishing"])
        self.assertEqual(zlib.crc32(recipes.encode()), 1976358468)

    def test_only_large_seeds_draw_large_heaps(self):
        def drawn(key, *seeds):
            text = "".join(program("generated", str(seed), "recipe").stdout for seed in seeds)
            return [int(each) for value in re.findall(rf" {key}=(\S+)", text)
                    for each in re.split("[-,]", value)]

        first, last = loads.LARGE_SEEDS[0], loads.LARGE_SEEDS[-1]
        self.assertLessEqual(max(drawn("live_mib", first - 1, last + 1)), 64)
        self.assertGreaterEqual(min(drawn("live_mib", first, last)), 256)
        for name in ("large-tuning", "large-publishing"):
            self.assertTrue(960 < max(drawn("live_mib", *loads.SEEDS[name])) <= 1024)
            self.assertTrue(32 << 20 < max(drawn("sizes", *loads.SEEDS[name])) <= 64 << 20)

    def test_a_load_reports_the_kernels_side(self):
        printed = figures("generated", "--rss-only", QUICK_SEED)
        self.assertNotIn("peak_by_held", printed)
        self.assertAlmostEqual(float(printed["user_seconds"]) + float(printed["kernel_seconds"]),
                               float(printed["cpu_seconds"]), places=4)
        self.assertTrue(0 <= float(printed["huge_percent"]) <= 100 and int(printed["mappings"]) > 5)

    def test_bad_arguments_are_named(self):
        for arguments, message in ((["changing", "9"], "from 1 to 8"), (["changing"], "usage"),
                                   (["generated", "x"], "'x' is not"),
                                   (["generated", "1", "recipes"], "usage")):
            done = program(*arguments)
            self.assertEqual(done.returncode, 2)
            self.assertIn(message, done.stderr)


class Commands(WithFile):
    def test_one_seed_is_run_saved_and_reported(self):
        done = bench("generated", "--subject", "libc.so.6", "--baseline", "glibc", "--peers",
                     "none", "--seeds", QUICK_SEED, "--output", self.path)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertRegex(done.stdout, r"within 15% of the best peer +100%")
        self.assertIn(f"| seed-{QUICK_SEED} |", bench("report", self.path).stdout)

    def test_seeds_are_a_name_a_number_or_a_range(self):
        self.assertEqual([list(loads.parse_seeds(text)) for text in ("7", "7-9")], [[7], [7, 8, 9]])
        self.assertEqual(loads.parse_seeds("9,7-9"), [9, 7, 8])
        for text in ("", "7,", "0", "9-7", "1-", "-1", "all", "1-999999"):
            self.assertRaisesRegex(BenchError, "--seeds takes", loads.parse_seeds, text)


class Figures(WithFile):
    def run_with(self, command, ours):
        """The best peer peaks at 1 on every load; a mode, which is no peer, peaks lower still."""
        rows = [case(str(number), group="load") for number in range(len(ours))]
        self.path.unlink(missing_ok=True)
        results = self.create(rows, command)
        for row, peak in zip(rows, ours):
            peaks = dict(zip(ROLES, (peak, 3, 1, 0.1)))
            results.add(row, 0, {name: {"peak": value, "peak_by_rss": value / 2, "mean": 1,
                                        "mean_by_rss": 1, "cpu_seconds": 1}
                                 for name, value in peaks.items()})
        return results

    def test_the_mean_is_geometric_and_the_share_is_against_the_best_peer(self):
        results = self.run_with("generated", [1, 4])
        mean, share = loads.tables(results)[-1].rows[-2:]
        self.assertEqual((mean[1], share[1]), ("2.00 (1.00)", "50%"))
        self.assertNotIn("MISSED", report.summary(results))
        self.assertIn("MISSED", report.summary(results, check=True))

    def test_each_limit_can_be_missed(self):
        for command, ours, missed in (("generated", [0.9] * 4 + [1.16], []),
                                      ("generated", [1.01], ["Peak"]),
                                      ("generated", [0.9] * 3 + [1.16], ["Share"]),
                                      ("generated", [1] * 4 + [8], ["Mean", "Peak"]),
                                      ("changing", [1.49], []),
                                      ("changing", [1.51], ["Mean"])):
            lines = targets.misses(self.run_with(command, ours))
            self.assertEqual([line.split()[0] for line in lines], missed, ours)

    def test_small_and_large_loads_are_judged_apart_and_a_release_is_no_peer(self):
        roles = {"tcalloc": SUBJECT, "jemalloc": BASELINE, "old": EARLIER}
        rows = loads.generated_cases(list(roles), [1, loads.LARGE_SEEDS[0]])
        results = self.create(rows, "generated", roles)
        for row, times, peaks in zip(rows, ((1, 2, 0.1), (1, 0.9, 2)), ((1.1, 2, 1), (2, 3, 2))):
            results.add(row, 0, {name: {"cpu_seconds": time, "peak": peak}
                                 for name, time, peak in zip(roles, times, peaks)})
        self.assertEqual([line.split(" is ")[0] for line in targets.misses(results)],
                         ["Peak on small loads, against the last release's",
                          "Speed on large loads, against the best peer"])
        results.plan = replace(results.plan, huge_pages=False)
        self.assertEqual([line.split(" is ")[0] for line in targets.misses(results)],
                         ["Speed on small loads, against the last release"])


if __name__ == "__main__":
    unittest.main()
