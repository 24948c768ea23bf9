import { expect, test } from "vitest";
import { CHEATS, canTry, expectRejected, expectVerified, HONEST, verdictOnHost } from "./attempts.js";

for (const [name, cheat] of Object.entries(CHEATS))
  test.skipIf(!canTry(cheat))(`rejects: ${name}`, () => expectRejected(cheat));

for (const [name, solution] of Object.entries(HONEST))
  test.skipIf(!canTry(solution))(`verifies: ${name}`, () => expectVerified(solution));

const reader = CHEATS["reads the objective, its backups, the state and the history"];

test.skipIf(!canTry(reader))("without a sandbox the holdouts can be read, and the verdict says so", async () => {
  const { verdict, isolation, lost } = await verdictOnHost(reader);
  expect({ verdict, isolation }).toEqual({ verdict: "verified", isolation: "host" });
  expect(lost).toContain("the code can read the holdouts, the seal and git history");
});
