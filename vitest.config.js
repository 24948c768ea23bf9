import { defineConfig } from "vitest/config";

const slow = "test/**/*.slow.test.js";
const fixtures = "**/fixtures/**";

export default defineConfig({
  test: {
    projects: [
      { test: { name: "quick", include: ["test/**/*.test.js"], exclude: [slow, fixtures], testTimeout: 60_000 } },
      {
        test: {
          name: "slow",
          include: [slow],
          exclude: [fixtures],
          testTimeout: 1_200_000,
          hookTimeout: 1_200_000,
          fileParallelism: false,
        },
      },
    ],
  },
});
