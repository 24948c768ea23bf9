import importlib
import sys
import unittest

sys.path.insert(0, "/app")
prices, basket, receipt = map(importlib.import_module, ["prices", "basket", "receipt"])


class Rename(unittest.TestCase):
    def test_only_the_new_name_exists(self):
        self.assertEqual(prices.gross_total([100]), 120)
        self.assertFalse(hasattr(prices, "total"))

    def test_the_method_and_the_wording_are_unchanged(self):
        self.assertEqual(basket.Basket([100, 200]).total(), 360)
        self.assertEqual(receipt.receipt(basket.Basket([100]), 50), "total: 180")
