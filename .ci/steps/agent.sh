shared_check gauntlet/run.mjs
