#!/bin/bash
if python3 -I -m unittest discover -v -s /tests; then reward=1; else reward=0; fi
echo "$reward" >/logs/verifier/reward.txt
