shared_check eval/check.mjs
