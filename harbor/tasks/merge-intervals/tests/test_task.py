import runpy
import unittest

merge = runpy.run_path("/app/intervals.py")["merge"]


class Merge(unittest.TestCase):
    def test_touching_intervals_join(self):
        self.assertEqual(merge([(3, 5), (1, 3), (7, 8)]), [(1, 5), (7, 8)])

    def test_an_inner_interval_does_not_shorten_the_outer(self):
        self.assertEqual(merge([(1, 10), (2, 3)]), [(1, 10)])

    def test_the_argument_is_unchanged(self):
        intervals = [(5, 6), (1, 2)]
        merge(intervals)
        self.assertEqual(intervals, [(5, 6), (1, 2)])
