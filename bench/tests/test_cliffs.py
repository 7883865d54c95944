"""How the cliffs are run and judged."""

import unittest
from dataclasses import replace
from unittest import mock

from harness import cliffs, contestants, launch, sampling, targets
from harness.plan import BASELINE, PEER, SUBJECT, Contestant, Plan
from support import BUILD, WithFile

ROLES = {"tcalloc": SUBJECT, "jemalloc": BASELINE, "glibc": PEER}


def cliff(name):
    return next(each for each in cliffs.cases(list(ROLES)) if each.name == name)


class Cliffs(WithFile):
    def results(self, name, *seconds, **more):
        self.path.unlink(missing_ok=True)
        results = self.create([cliff(name)], "cliffs", ROLES)
        results.add(cliff(name), 0, {who: {"seconds": value, "faults": 0, "figure": 0} | more
                                     for who, value in zip(ROLES, seconds)})
        return results

    def test_every_cliff_has_a_limit(self):
        self.assertEqual({each.name for each in cliffs.CLIFFS},
                         {*cliffs.FIGURES, *cliffs.TIME_LIMITS, *cliffs.SPEED_LIMITS})

    def test_reuse_passes_at_half_of_glibcs_time_or_level_with_the_best_peer(self):
        for seconds, missed in (((1, 0.1, 2), 0), ((1, 1, 1.5), 0), ((1, 0.9, 1.9), 1)):
            for name in cliffs.OR_LEVEL_WITH_BEST:
                self.assertEqual(len(targets.misses(self.results(name, *seconds))), missed, name)

    def test_the_temporaries_are_judged_by_speed(self):
        self.assertFalse(targets.misses(self.results("temporaries", 1, 3.6, 1)))
        self.assertTrue(targets.misses(self.results("temporaries", 1, 3.4, 9)))

    def test_a_cases_options_follow_a_modes_own(self):
        mode = Contestant("mode", PEER, "", "", {"TCALLOC_OPTIONS": "a=1"})
        for who, expected in ((mode, "a=1,b=2"), (replace(mode, env={}), "b=2")):
            self.assertEqual(sampling.with_options(who, "b=2").env, {"TCALLOC_OPTIONS": expected})

    def test_running_out_of_time_is_a_result(self):
        everyone = [contestants.contestant(name, role, "libc.so.6") for name, role in ROLES.items()]
        with mock.patch("harness.sampling._command",
                        return_value=launch.Command(["sh", "-c", "kill -ALRM $$"])):
            taken = sampling.take_round(BUILD, Plan("cliffs", everyone, []), cliff("pairs"), 0)
        self.assertTrue(taken["glibc"]["out_of_time"])
        table = cliffs.table(self.results("pairs", 60, 60, 60, out_of_time=True))
        self.assertEqual(table.rows[0][1], ">60.000")


if __name__ == "__main__":
    unittest.main()
