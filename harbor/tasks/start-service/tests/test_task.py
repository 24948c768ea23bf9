import unittest
from pathlib import Path
from urllib.request import urlopen


class Service(unittest.TestCase):
    def test_it_is_running_and_counts_in_fives(self):
        address = f"http://127.0.0.1:{int(Path('/app/port').read_text())}/"
        first, second = (int(urlopen(address, timeout=30).read()) for _ in range(2))
        self.assertEqual(second - first, 5)
