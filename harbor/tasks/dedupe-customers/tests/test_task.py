import sqlite3
import unittest


def rows(table):
    return sqlite3.connect("/app/shop.db").execute(f"SELECT * FROM {table} ORDER BY id").fetchall()


class Dedupe(unittest.TestCase):
    def test_each_customer_is_listed_once(self):
        expected = [(1, "sales@example.com"), (2, "help@example.org"), (5, "post@example.net")]
        self.assertEqual(rows("customers"), expected)

    def test_orders_follow_their_customer(self):
        self.assertEqual(rows("orders"), [(1, 1), (2, 1), (3, 2), (4, 5), (5, 1)])
