#!/bin/bash
sed -i -e '/intervals.sort()/d' -e 's/in intervals:/in sorted(intervals):/' -e 's/start < merged/start <= merged/' \
  -e 's/\[0\], end)/[0], max(end, merged[-1][1]))/' /app/intervals.py
