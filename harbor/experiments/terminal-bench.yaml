# Crux against pi on Terminal-Bench 2.1, with the same model at the same time.
#
#   crux eval run terminal-bench --model PROVIDER/ID --max-cost DOLLARS [--environment daytona]
#
# Five attempts with unchanged time limits are what the leaderboard asks for. Harbor installs pi in each sandbox from
# the network, so read the comparison's graded tasks beside all of them.
version: 1
dataset: terminal-bench/terminal-bench-2-1
environment: docker
attempts: 5
concurrency: 4
timeMultiplier: 1
arms:
  pi:
    agent: pi
    options: { version: 1.10.0 }
  crux:
    agent: crux
