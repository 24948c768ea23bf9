import { expect, test } from "vitest";
import { workspace } from "../support/crux.js";

test("--version names the release", async () => {
  expect(await workspace().crux(["--version"])).toMatchObject({ code: 0, stdout: expect.stringMatching(/^crux \d/) });
});

test("a mistyped command gets a suggestion and exit 2", async () => {
  const { code, stdout, stderr } = await workspace().crux(["objectve"]);
  expect({ code, stdout }).toEqual({ code: 2, stdout: "" });
  expect(stderr).toBe('crux: unknown command "objectve". Did you mean "objective"?\n');
});
