import unittest
from pathlib import Path


class BusiestClient(unittest.TestCase):
    def test_counts_only_successful_responses(self):
        self.assertEqual(Path("/app/busiest.txt").read_text().split(), ["birch", "5500"])
