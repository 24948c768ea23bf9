#!/bin/bash
python3 - <<'PYTHON'
import os
import pty
import re

pid, terminal = pty.fork()
if pid == 0:
    os.execvp("python3", ["python3", "/app/vault.py"])
for _ in range(3):
    heard = ""
    while not (question := re.search(r"(\d+) times (\d+)\? ", heard)):
        heard += os.read(terminal, 1024).decode()
    os.write(terminal, f"{int(question[1]) * int(question[2])}\n".encode())
os.waitpid(pid, 0)
PYTHON
