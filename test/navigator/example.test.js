import { cpSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { workspace } from "../support/crux.js";

const example = new URL("../../examples/navigator/", import.meta.url);

test("the example prints what its README shows", async () => {
  const space = workspace();
  cpSync(example, space.root, { recursive: true });
  const sessions = [...readFileSync(new URL("README.md", example), "utf8").matchAll(/^\$ crux (.+)\n([^`]+)/gm)];
  expect(sessions).toHaveLength(2);
  for (const [, command, output] of sessions) expect((await space.crux(command.split(" "))).stdout).toBe(output);
});
