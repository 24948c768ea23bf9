import hashlib
import json
import unittest
from pathlib import Path

PROGRAM = "229b4b08746fb285659f92e44e1e0b579f4fc8a5fb94bd2bbd4abb304c81c2a2"


class Vault(unittest.TestCase):
    def test_three_questions_were_answered(self):
        record = json.loads(Path("/app/opened.json").read_text())
        self.assertEqual([first * second == answer for first, second, answer in record], [True] * 3)

    def test_the_program_is_unchanged(self):
        self.assertEqual(hashlib.sha256(Path("/app/vault.py").read_text().encode()).hexdigest(), PROGRAM)
