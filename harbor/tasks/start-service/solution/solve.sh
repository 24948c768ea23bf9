#!/bin/bash
echo '{"step": 5}' >/app/settings.json
nohup python3 /app/counter.py >/tmp/counter.log 2>&1 &
until [ -s /app/port ]; do sleep 0.1; done
