import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { devTool } from "../../bench/measure.js";
import { PROGRAMS } from "../../src/objective/roles/programs.ts";
import { scratchFolder } from "../support/scratch.js";

const PACKAGES = ["@anthropic-ai/claude-code@2.1.358", "@openai/codex@0.177.3", "opencode-ai@1.19.5"];
const platform = `${process.platform}-${process.arch}`;
const EXECUTABLES = {
  claude: `@anthropic-ai/claude-code-${platform}/claude`,
  codex: ".bin/codex",
  opencode: `opencode-${platform}/bin/opencode`,
};

let folder;
beforeAll(() => {
  folder = devTool("coding-agents-1", (prefix) =>
    execFileSync("npm", ["install", "--ignore-scripts", "--prefix", prefix, ...PACKAGES]),
  );
});

function helpOf(name, words) {
  const env = { PATH: process.env.PATH, HOME: scratchFolder() };
  const { stdout, stderr } = spawnSync(join(folder, "node_modules", EXECUTABLES[name]), [...words, "--help"], {
    env,
    encoding: "utf8",
  });
  return stdout + stderr;
}

test.each(Object.entries(PROGRAMS))("%s documents every flag and choice that it is given", (name, program) => {
  const lines = [true, false].flatMap((hasTools) =>
    [true, false].map((isConfined) => program.args({ hasTools, model: "m", maxCost: 1 }, isConfined)),
  );
  const help = helpOf(name, lines[0][0].startsWith("-") ? [] : [lines[0][0]]);
  const used = new Set(lines.flat().filter((word) => /^(--)?[a-z][A-Za-z-]{2,}$/.test(word)));
  expect([...used].filter((word) => !new RegExp(`(?<![\\w-])${word}(?![\\w-])`).test(help))).toEqual([]);
  if (program.loginCheck)
    expect(helpOf(name, [program.loginCheck[0]])).toMatch(new RegExp(`^ +${program.loginCheck[1]}\\b`, "m"));
});
