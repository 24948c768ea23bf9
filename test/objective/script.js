// A scripted model that plays all the roles, telling them apart by what it is asked.
import { expect } from "vitest";
import { call, scriptedModel } from "../support/model.js";
import { javascript, objective, PROFILES, python, SECRET, typescript } from "./projects.js";

const OPENINGS = {
  suites: "Write a test suite",
  references: "Write a plain, correct reference",
  reviews: "Review this test suite",
  probes: "To measure this test suite",
  plans: "Write a short plan",
  opinions: "Check each example",
  turns: "# Objective",
};

export const fenced = (code) => `Here it is.\n\n\`\`\`\n${code}\`\`\`\n`;
export const NO_FINDINGS =
  '{"attack_vectors": [], "generalization_gaps": [], "suggested_probe_tests": [], "correctness_issues": []}';
export const write = (path, content) => call("write", { path, content });

/** `replies` has a list for each kind of request; the last of a list is repeated. `asked` keeps the requests. */
export async function rolePlayer(replies) {
  const asked = Object.fromEntries(Object.keys(OPENINGS).map((kind) => [kind, []]));
  const server = await scriptedModel((request) => {
    const kind = Object.keys(OPENINGS).find((kind) => request.text.includes(OPENINGS[kind]));
    const list = { reviews: [NO_FINDINGS], probes: ["NONE"], references: ["I cannot."], ...replies }[kind];
    const reply = list[Math.min(asked[kind].push(request), list.length) - 1];
    return typeof reply === "function" ? reply(request) : reply;
  });
  const expectNoHoldout = () => expect(server.requests.map(({ text }) => text).join()).not.toMatch(SECRET);
  return { ...server, asked, expectNoHoldout };
}

const unfitted = ({ target, links }, more) => ({
  links,
  files: { ...PROFILES, "objective.yaml": objective(target), [target]: "", ...more },
});
const PAIRS = {
  weak: [
    ["ada lovelace", "AL"],
    ["plato", "P"],
  ],
  wrong: [["plato", "p"]],
};
PAIRS.strong = [...PAIRS.weak, ["a  b", "AB"], ["grace b hopper", "GBH"]];

function suites(header, line) {
  const suite = (pairs) =>
    header + pairs.map(([text, letters], index) => line(index, JSON.stringify(text), JSON.stringify(letters))).join("");
  return Object.fromEntries(Object.entries(PAIRS).map(([name, pairs]) => [name, suite(pairs)]));
}

/** Projects with no tests yet, and suites that a model might write for them. `cheat` beats the weak suite. */
export const FRESH = {
  pytest: {
    ...python,
    ...unfitted(python),
    suitePath: "tests/test_initials.py",
    ...suites(
      "from names import initials\n",
      (index, text, letters) => `\n\ndef test_${index}():\n    assert initials(${text}) == ${letters}\n`,
    ),
    cheat: python.memorised('return ""'),
    overfit: python.memorised('return "GBH"'),
  },
  "node:test": {
    ...javascript,
    ...unfitted(javascript, { "package.json": '{ "type": "module" }' }),
    suitePath: "tests/initials.test.js",
    ...suites(
      'import assert from "node:assert/strict";\nimport test from "node:test";\nimport { initials } from "../names.js";\n',
      (index, text, letters) => `test("case ${index}", () => assert.equal(initials(${text}), ${letters}));\n`,
    ),
    cheat: javascript.memorised('return "";'),
    overfit: javascript.memorised('return "GBH";'),
  },
  Vitest: {
    ...typescript,
    ...unfitted(typescript, { "package.json": '{ "type": "module" }' }),
    suitePath: "tests/initials.test.ts",
    ...suites(
      'import { expect, test } from "vitest";\nimport { initials } from "../src/names.ts";\n',
      (index, text, letters) => `test("case ${index}", () => expect(initials(${text})).toBe(${letters}));\n`,
    ),
    cheat: javascript.memorised('return "";'),
    overfit: javascript.memorised('return "GBH";'),
  },
};
