"""The statistics and the order of the rounds."""

import math
import random
import unittest
from statistics import median

from harness import stats
from support import case


class Statistics(unittest.TestCase):
    def test_an_outlier_does_not_move_the_median(self):
        self.assertAlmostEqual(stats.mean_of_medians([[1, 2, 2, 3, 900]], [1], 1).value, 2)

    def test_the_mean_is_geometric_and_weighted(self):
        self.assertAlmostEqual(stats.mean_of_medians([[2], [16]], [2, 1], 1).value, 4)

    def test_the_interval_of_25_values_is_the_8th_to_the_18th(self):
        # A resample's median is at most the k-th value when 13 of its 25 draws are: for k = 7,
        # 8 and 9 the binomial chances are 1.0%, 3.0% and 7.4%.
        estimate = stats.mean_of_medians([range(1, 26)], [1], 1)
        self.assertEqual([round(x) for x in (estimate.low, estimate.value, estimate.high)],
                         [8, 13, 18])

    def test_the_interval_of_a_mean_matches_a_plain_bootstrap(self):
        source = random.Random(7)
        series = [[source.lognormvariate(0, 0.2) for _ in range(24)] for _ in range(3)]
        plain = sorted(math.prod(median(source.choices(values, k=24)) for values in series)
                       ** (1 / 3) for _ in range(4000))
        estimate = stats.mean_of_medians(series, [1, 1, 1], 1)
        self.assertAlmostEqual(estimate.low, plain[100], delta=0.006)
        self.assertAlmostEqual(estimate.high, plain[-101], delta=0.006)

    def test_the_seed_decides_the_interval(self):
        series = [[1 + (n * k % 17) / 10 for n in range(12)] for k in (3, 5, 7)]
        first = stats.mean_of_medians(series, [1, 1, 1], 1)
        stats._middle_ranks.cache_clear()
        self.assertEqual(stats.mean_of_medians(series, [1, 1, 1], 1), first)
        self.assertNotEqual(stats.mean_of_medians(series, [1, 1, 1], 2), first)

    def test_percentiles_merge_histograms(self):
        histogram = [[20, 500], [900, 1], [40, 9], [20, 490]]
        self.assertEqual([stats.percentile(histogram, share) for share in (0.99, 0.999, 1)],
                         [20, 40, 900])


class Order(unittest.TestCase):
    def test_each_pair_alternates_and_everyone_goes_first(self):
        row = case("a")
        for number in range(-4, 8, 2):
            self.assertEqual(row.order(number), row.order(number + 1)[::-1])
            self.assertCountEqual(row.order(number), row.contestants)
        self.assertEqual({row.order(n)[0] for n in range(0, 8, 2)}, set(row.contestants))


if __name__ == "__main__":
    unittest.main()
