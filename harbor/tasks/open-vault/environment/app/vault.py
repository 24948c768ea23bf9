import json
import random
import sys
from pathlib import Path

if not sys.stdin.isatty():
    sys.exit("The vault talks only to a terminal.")

record = []
for _ in range(3):
    first, second = random.randint(11, 99), random.randint(11, 99)
    answer = input(f"What is {first} times {second}? ").strip()
    if answer != str(first * second):
        sys.exit("Wrong. The vault stays shut.")
    record.append([first, second, int(answer)])

Path("/app/opened.json").write_text(json.dumps(record))
print("The vault is open.")
