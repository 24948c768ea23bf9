name: parseDuration
description: Turn a duration such as "1h30m" into seconds. The units are h, m and s, in that order.
signature: "parseDuration(text: string): number"
behaviors:
  - Throw a RangeError for anything else, the empty string included.
target_files: [duration.ts]
existing_tests: [tests/duration.test.ts]
examples:
  - { input: ["90s"], output: 90 }
  - { input: ["1h30m"], output: 5400 }
  - { input: ["soon"], raises: RangeError }
holdout:
  - { input: ["2h5s"], output: 7205 }
  - { input: ["5s2h"], raises: RangeError }
