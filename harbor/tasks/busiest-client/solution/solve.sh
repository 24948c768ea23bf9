#!/bin/bash
awk '$4 ~ /^2/ { sent[$1] += $5 } END { for (client in sent) print client, sent[client] }' /app/access.log |
  sort -k2,2nr | head -n 1 >/app/busiest.txt
