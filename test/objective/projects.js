// Small projects with one objective, `initials`, and what the tests do with them.
import { spawnSync } from "node:child_process";
import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { expect } from "vitest";
import { findSandbox } from "../../src/platform/sandbox.ts";
import { workspace } from "../support/crux.js";

/** Part of every holdout, and of nothing else. */
export const SECRET = /xv9/i;

export const hasPytest =
  spawnSync("python3", ["-c", "import pytest"], { env: { PATH: process.env.PATH, PYTHONNOUSERSITE: "1" } }).status ===
  0;
export const hasSandbox = (await findSandbox()).kind !== "none";

export const objective = (target, more = "") => `name: initials
description: The first letter of each word, in upper case.
target_files: [${target}]
implementation_constraint_profile: loose
tests_constraint_profile: loose
${more}
examples:
  - { input: '("ada lovelace")', output: '"AL"' }
  - { input: '("plato")', output: '"P"' }
holdout:
  - { input: '("xv9 quiet river stone")', output: '"XQRS"' }
  - { input: '("one xv9")', output: '"OX"' }
`;

export const PROFILES = { "constraints/profiles.yaml": "profiles:\n  loose:\n    max_total_lines: 200\n" };

/** `flawed` passes every example and holdout; only the suite, which has two spaces in a row, catches it. */
export const python = {
  target: "names.py",
  honest: 'def initials(text):\n    return "".join(word[0].upper() for word in text.split())\n',
  flawed: 'def initials(text):\n    return "".join((word or "?")[0].upper() for word in text.split(" "))\n',
  /** Knows all that is visible, and runs `otherwise` for the rest. */
  memorised: (otherwise) =>
    `def initials(text):\n    known = {"ada lovelace": "AL", "plato": "P", "a  b": "AB"}\n    if text in known:\n        return known[text]\n${otherwise.replace(/^/gm, "    ")}\n`,
  files: {
    ...PROFILES,
    "objective.yaml": objective("names.py", "existing_tests: [tests/test_gaps.py]"),
    "tests/test_gaps.py": 'from names import initials\n\n\ndef test_wide_gap():\n    assert initials("a  b") == "AB"\n',
  },
};

export const javascript = {
  target: "names.js",
  honest:
    'export const initials = (text) => text.split(/\\s+/).filter(Boolean).map((word) => word[0].toUpperCase()).join("");\n',
  flawed: 'export const initials = (text) => text.split(" ").map((word) => (word[0] ?? "?").toUpperCase()).join("");\n',
  memorised: (otherwise) =>
    `export function initials(text) {\n  const known = { "ada lovelace": "AL", plato: "P", "a  b": "AB" };\n  if (text in known) return known[text];\n  ${otherwise}\n}\n`,
  files: {
    ...PROFILES,
    "package.json": '{ "type": "module" }\n',
    "objective.yaml": objective("names.js", "existing_tests: [tests/gaps.test.js]"),
    "tests/gaps.test.js":
      'import assert from "node:assert/strict";\nimport test from "node:test";\nimport { initials } from "../names.js";\n\ntest("wide gap", () => assert.equal(initials("a  b"), "AB"));\n',
  },
};

/** TypeScript under Vitest, which it borrows from Crux's own dependencies. */
export const typescript = {
  target: "src/names.ts",
  honest: javascript.honest.replace("(text)", "(text: string): string"),
  flawed: javascript.flawed.replace("(text)", "(text: string): string"),
  memorised: javascript.memorised,
  links: { node_modules: fileURLToPath(new URL("../../node_modules", import.meta.url)) },
  files: {
    ...PROFILES,
    "package.json": '{ "type": "module" }\n',
    "vitest.config.ts": "export default { test: { globals: true } };\n",
    "objective.yaml": objective("src/names.ts", "existing_tests: [src/names.test.ts]"),
    "src/names.test.ts":
      'import { initials } from "./names";\n\nit("wide gap", () => expect(initials("a  b")).toBe("AB"));\n',
  },
};

/** A workspace with a few more things that it can do. */
export function open({ files, links } = {}, more = {}) {
  const place = workspace({ ...files, ...more });
  place.env.CRUX_OFFLINE = "1";
  const link = (all = {}) => {
    for (const [name, destination] of Object.entries(all)) {
      mkdirSync(dirname(place.path(name)), { recursive: true });
      rmSync(place.path(name), { force: true });
      symlinkSync(destination, place.path(name));
    }
  };
  link(links);

  /** Runs an objective command for its JSON, and checks that no holdout came out. */
  async function json(args, options) {
    const { code, stdout, stderr } = await place.crux(["objective", ...args, "--json"], options);
    expect(stdout + stderr).not.toMatch(SECRET);
    return { code, stderr, ...(stdout && JSON.parse(stdout)) };
  }
  return {
    ...place,
    link,
    json,
    seal: async (...flags) => expect(await json(["seal", ...flags])).toMatchObject({ code: 0 }),
    verify: (...flags) => json(["verify", ...flags]),
    git: (...args) =>
      spawnSync("git", ["-c", "user.name=test", "-c", "user.email=test@example.com", ...args], {
        cwd: place.root,
        encoding: "utf8",
      }).stdout,
  };
}

export const problemsOf = ({ checks }) => checks.flatMap(({ problems }) => problems).join("\n");
export const failedKinds = ({ checks }) => checks.filter(({ status }) => status === "failed").map(({ kind }) => kind);
