"""The figures, verdicts and chart that follow from known samples."""

import unittest
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from unittest import mock
from xml.etree import ElementTree

from harness import BenchError, chart, cli, compare, footprint, overhead, overview, report
from harness import sampling, sharing, speed, targets, time_spent
from harness.stats import Estimate
from support import ROLES, WithFile, bench, case, round_of


class Figures(WithFile):
    def test_ratios_are_taken_within_a_round_and_skip_the_warm_up(self):
        row = case("a", warmup=1, rounds=3)
        results = self.create([row])
        for number, (ours, theirs) in enumerate([(1, 99), (1, 3), (10, 30), (4, 4)], -1):
            results.add(row, number, round_of(tcalloc=ours, jemalloc=theirs))
        self.assertAlmostEqual(compare.speed(results, [row], "tcalloc", "jemalloc").value, 3)

    def test_a_shared_cpu_is_judged_by_cpu_time(self):
        row = case("a", shared_cpu=True)
        results = self.create([row])
        results.add(row, 0, round_of(jemalloc=5))
        self.assertAlmostEqual(compare.speed(results, [row], "tcalloc", "jemalloc").value, 1)

    def test_a_family_counts_once_in_the_mean(self):
        rows = [case("a-1", "a"), case("a-2", "a"), case("b")]
        results = self.create(rows)
        for row, theirs in zip(rows, (4, 4, 1)):
            results.add(row, 0, round_of(jemalloc=theirs))
        self.assertAlmostEqual(compare.speed(results, rows, "tcalloc", "jemalloc").value, 2)

    def test_extra_cases_count_only_in_the_mean_of_all(self):
        rows = [case("a"), case("b"), case("c", group="extra-workload")]
        results = self.create(rows)
        for row, theirs in zip(rows, (1, 1, 8)):
            results.add(row, 0, round_of(jemalloc=theirs))
        shown = speed.speed_table(results, compact=True).rows
        self.assertEqual([(row[0], row[2][:4]) for row in shown[2:]],
                         [("MEAN of workloads", "1.00"), ("c", "8.00"),
                          ("MEAN of all workloads", "2.00")])

    def test_an_overhead_is_a_modes_time_over_the_baselines(self):
        row = case("a")
        results = self.create([row])
        results.add(row, 0, round_of(jemalloc=2, tuned=2.06))
        self.assertEqual(overhead.tables(results)[0].rows, [["a", "3.0% (3.0% to 3.0%)"]])

    def test_the_time_spent_is_summed_over_the_rounds(self):
        row = case("a", rounds=2)
        results = self.create([row])
        for number, (ticks, inside, user, kernel) in enumerate([(10, 5, 1, 1), (90, 0, 8, 0)]):
            results.add(row, number, dict.fromkeys(ROLES, {
                "ticks": ticks, "ticks_inside": inside,
                "user_seconds": user, "kernel_seconds": kernel}))
        self.assertEqual(time_spent.table(results).rows, [["a", "100", "5.0%", "10.0%"]])

    def test_each_mode_has_a_table_of_the_locks_that_it_took(self):
        row = case("a", group="sharing")
        results = self.create([row])
        plain = {"calls": 2000, "sharing": {"arena_locks": 3, "shard_locks": 0}}
        debug = {"calls": 2000, "sharing": {"arena_locks": 4, "shard_locks": 1000}}
        results.add(row, 0, dict.fromkeys(ROLES, plain) | {"tuned": debug})
        first, *_, last = sharing.tables(results)
        self.assertEqual((first.rows[0][3:], last.rows[0][3:]), (["1.500"], ["2.000", "500.000"]))

    def test_different_checksums_end_the_run(self):
        self.assertRaisesRegex(BenchError, "checksums differ", sampling.check_same_work, case("a"),
                               {"x": {"checksum": "1"}, "y": {"checksum": "2"}})

    def test_a_footprint_over_its_limit_or_failed_is_named(self):
        rows = [case(name, group="footprint") for name in ("fine", "fat", "dead")]
        results = self.create(rows)
        base = {"measure": "rss_mib", "limit": 48}
        for row, sample in zip(rows, (base | {"value": 40, "within": True},
                                      base | {"value": 50, "within": False},
                                      {"failure": "signal 9", "within": False})):
            results.add(row, 0, dict.fromkeys(ROLES, sample))
        self.assertEqual(footprint.over_limit(results),
                         ["fat: rss_mib is 50, over 48", "dead: signal 9"])
        self.assertEqual([row[-1] for row in footprint.tables(results, check=True)[0].rows],
                         ["within", "OVER", "OVER"])
        self.assertNotRegex(report.markdown(results), "limit|verdict|within|OVER")


class Overview(WithFile):
    def test_it_compares_in_plain_words_and_names_a_peer_that_is_ahead(self):
        rows = [case("python", group="program"), case("phases", group="footprint")]
        results = self.create(rows, "overview")
        results.add(rows[0], 0, round_of(tcalloc=0.5, jemalloc=0.75, rival=0.51))
        results.add(rows[1], 0, {name: {"value": 90 if name == "rival" else 150} for name in ROLES})
        time, memory = overview.tables(results)
        self.assertEqual(time.rows, [["a Python script", "500", "750", "510", "1000",
                                      "tcalloc, rival"]])
        self.assertEqual(memory.rows[1][1:], ["150", "150", "90", "150", "rival"])


class Targets(WithFile):
    def full_run(self, leave_out=None, rival=1.1, rival_on_trees=0.8):
        rows = speed.timed_cases(list(ROLES))
        results = self.create(rows)
        for row in rows:
            if row.name != leave_out:
                theirs = rival_on_trees if row.name == "trees" else rival
                results.add(row, 0, round_of(jemalloc=2.5, rival=theirs, tuned=0.1)
                            | {"tcalloc": {"seconds": 1, "peak_kib": 900, "faults": 1}})
        return results

    def test_each_target_is_judged_against_the_peers_alone(self):
        rows = {row[0]: row[3:] for row in targets.table(self.full_run()).rows}
        self.assertEqual(rows["Workloads' mean, against the best peer"], ["rival", "MISSED"])
        self.assertEqual(rows["Programs' mean, against the best peer"], ["rival", "met"])
        self.assertEqual(rows["trees, against its best peer"], ["rival on trees", "MISSED"])

    def test_only_the_commonest_work_must_be_level_with_the_best_peer(self):
        rows = {row[0]: row[-1] for row in targets.table(self.full_run(rival=0.95)).rows}
        self.assertEqual([rows[f"{name}, against its best peer"] for name in ("loop", "random")],
                         ["MISSED", "met"])

    def test_cold_frees_are_judged_against_jemalloc_alone(self):
        rows = {row[0]: row[-1] for row in targets.table(self.full_run(rival=0.1)).rows}
        self.assertEqual(rows["cold, against jemalloc"], "met")
        self.assertNotIn("cold, against its best peer", rows)

    def test_targets_show_only_with_check_which_fails_on_a_miss(self):
        results = self.full_run()
        for text in (report.summary(results), report.markdown(results)):
            self.assertNotRegex(text, "(?i)target|missed")
        self.assertEqual(bench("report", self.path).returncode, 0)
        for command in ("report", "resume"):
            with self.subTest(command), mock.patch("harness.runner.complete"), \
                    redirect_stdout(StringIO()) as out, redirect_stderr(StringIO()) as err:
                self.assertEqual(cli.main([command, str(self.path), "--check", "--build", "."]), 1)
                self.assertIn("MISSED", out.getvalue())
                self.assertIn("against its best peer is 0.80 (0.80-0.80), not >= 0.95",
                              err.getvalue())

    def test_check_passes_when_every_target_is_met(self):
        self.full_run(rival=2, rival_on_trees=2)
        done = bench("report", self.path, "--check")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn("| met |", done.stdout)

    def test_check_does_not_pass_an_unfinished_run(self):
        results = self.full_run(leave_out="trees", rival=2)
        self.assertRaisesRegex(BenchError, "unfinished", targets.misses, results)

    def test_a_partial_mean_is_not_judged(self):
        text = report.markdown(self.full_run(leave_out="trees"), check=True)
        self.assertIn("unfinished", text)
        self.assertNotIn("Workloads' mean", text)
        self.assertIn("Programs' mean", text)

    def test_a_cliff_is_judged_by_its_peers_time_or_by_its_own_figure(self):
        rows = [case(name, group="cliff")
                for name in ("realloc", "aligned", "arrays", "buffer-purge-thread")]
        results = self.create(rows, "cliffs")
        for row, theirs, figure in zip(rows, (0.5, 2, 1, 1), (0, 0, 1.4, 0)):
            results.add(row, 0, {name: sample | {"figure": figure}
                                 for name, sample in round_of(jemalloc=theirs).items()})
        self.assertEqual([miss.split(":")[0] for miss in targets.misses(results)],
                         ["realloc", "arrays"])
        self.assertRegex(report.summary(results), r"staggered arrays +1.40")

    def test_a_cliff_is_not_passed_without_the_peer_that_sets_its_limit(self):
        row = case("trim", group="cliff")
        results = self.create([row], "cliffs")
        results.add(row, 0, round_of())
        self.assertRaisesRegex(BenchError, "needs glibc", targets.misses, results)

    def test_heaps_are_judged_only_against_heaps(self):
        row = case("small-new", group="heap")
        results = self.create([row], "heaps")

        def measure(without):
            results.add(row, 0, {name: sample | {"interface": "none" if name == without else name}
                                 for name, sample in round_of(jemalloc=2, rival=0.5).items()})

        measure(without="rival")
        self.assertEqual(targets.misses(results), [])
        measure(without="jemalloc")
        self.assertEqual(len(targets.misses(results)), 1)
        measure(without="tcalloc")
        self.assertRaisesRegex(BenchError, "must have heaps", targets.misses, results)

    def test_a_verdict_admits_noise_and_knows_its_direction(self):
        self.assertEqual(targets.verdict(Estimate(1.2, 1.0, 1.3), 1.1), "met, within noise")
        self.assertEqual(targets.verdict(Estimate(1.2, 1.15, 1.3), 1.1, at_most=True), "MISSED")

    def test_the_chart_is_svg_with_the_fastest_first(self):
        image = ElementTree.fromstring(chart.draw(self.full_run()))
        labels = [node.text for node in image.iter("{http://www.w3.org/2000/svg}text")]
        self.assertEqual(labels[2:8], ["tcalloc", "2.50", "rival", "2.33", "jemalloc", "1.00"])


if __name__ == "__main__":
    unittest.main()
