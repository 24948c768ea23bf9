import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { confirmedQuestions } from "../../src/eval/questions/question.ts";
import { findDefinitions, findMentions } from "../../src/eval/questions/scan.ts";
import { workspace } from "../support/crux.js";
import { scratchFolder } from "../support/scratch.js";
import { SHOP } from "./shop.js";

/** Every true answer about the shop, worked out by reading it. */
const TRUTH = {
  "Where is `tax` defined?": "prices.py:1",
  "Where is `rounded` defined?": "prices.py:9",
  "Where is `shown` defined?": "prices.py:13",
  "Where is `invoice` defined?": "orders.py:4",
  "Where is `audit` defined?": "stock.py:6",
  "Where is the `total` that is used at orders.py:9 defined?": "prices.py:5",
  "Where is the `total` that is used at stock.py:7 defined?": "stock.py:2",
  "Which functions call `tax` directly?": ["orders.py:<module>", "orders.py:invoice", "prices.py:total"],
  "Which functions call `rounded` directly?": ["orders.py:quote", "prices.py:shown"],
  "Which functions call `shown` directly?": ["main.py:<module>", "orders.py:invoice", "orders.py:quote"],
  "Which functions call the `total` that is defined at prices.py:5 directly?": ["orders.py:invoice", "orders.py:quote"],
  "Which files use `tax`?": ["orders.py", "prices.py"],
  "Which files use `rounded`?": ["orders.py", "prices.py"],
  "Which files use `shown`?": ["main.py", "orders.py"],
};

async function generated(place, out, ...flags) {
  const { code, stderr } = await place.crux(["eval", "questions", "shop", "--out", out, ...flags]);
  expect(code, stderr).toBe(0);
  return readdirSync(place.path(out)).map((task) => {
    const asked = place.read(`${out}/${task}/instruction.md`).match(/(?<=^\d\. ).*\?/gm);
    const answers = JSON.parse(place.read(`${out}/${task}/solution/answers.json`));
    return asked.map((question, index) => [question, answers[index + 1]]);
  });
}

test("every generated answer is true, and the seed alone decides the sample", async () => {
  const place = workspace(SHOP);
  const [first, again, other] = [
    await generated(place, "a"),
    await generated(place, "b"),
    await generated(place, "c", "--seed", "1"),
  ];
  expect(first).toHaveLength(7);
  expect(new Set(first.flat().map(([question]) => question.split(" ")[1]))).toEqual(
    new Set(["is", "functions", "files"]),
  );
  for (const [question, answer] of [...first, ...other].flat()) expect(answer, question).toEqual(TRUTH[question]);
  expect(again).toEqual(first);
  expect(other).not.toEqual(first);
});

test("a session asks six questions, about only the files that git tracks", async () => {
  const place = workspace(SHOP);
  execFileSync("git", ["init", "-q"], { cwd: place.path("shop") });
  execFileSync("git", ["add", "."], { cwd: place.path("shop") });
  place.write({ "shop/private.py": "from prices import tax\ntax(1)\n" });
  const [session] = await generated(place, "out", "--sessions");
  expect(session).toHaveLength(6);
  for (const [question, answer] of session) expect(answer, question).toEqual(TRUTH[question]);
  expect(readdirSync(place.path("out/001-session/environment/repository"))).not.toContain("private.py");
});

test.each([
  [["shop", "--out", "shop"], /is not empty/],
  [["shop", "--out", "notes/a.txt"], /is not empty/],
  [["notes"], /gave 0 questions/],
  [["nowhere"], /is not a folder/],
])("%j is refused, and leaves nothing behind", async (args, message) => {
  const place = workspace({ ...SHOP, "notes/a.txt": "" });
  expect(await place.crux(["eval", "questions", ...args])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(message),
  });
  expect(readdirSync(place.root).sort()).toEqual(["notes", "shop"]);
});

describe("the scan", () => {
  const site = (file, line, caller) => ({ file, line, role: "call", confidence: "certain", caller: { name: caller } });
  const [first, second] = [site("a.ts", 2, "one"), site("b.ts", 2, "two")];
  const files = {
    "a.ts": "export function pay<T>() {}\nexport const one = () => pay<number>();",
    "b.ts": "// é pay()\nclass B { two() { return [1].map(() => pay()); } }",
  };

  async function kindsGiven(references) {
    const root = scratchFolder(files);
    const symbol = (await findDefinitions(root, Object.keys(files))).find(({ name }) => name === "pay");
    const mentions = await findMentions(root, Object.keys(files), new Set(["pay"]));
    return confirmedQuestions(symbol, [], mentions, () => ({ references })).map(({ kind }) => kind);
  }

  test.each([
    ["confirms a right index", [first, second], ["definition", "callers", "files"]],
    ["catches a missed site", [first], []],
    ["catches a site in a comment", [first, second, site("b.ts", 1, "two")], []],
    ["catches a wrong caller", [first, site("b.ts", 2, "map")], ["definition", "files"]],
  ])("%s", async (_, references, kinds) => {
    expect(await kindsGiven(references)).toEqual(kinds);
  });
});

describe("the grader", () => {
  const GRADE = fileURLToPath(new URL("../../harbor/questions/grade.py", import.meta.url));
  const KEY = { definition: ["a.py:10"], callers: ["a.py:one", "b.py:<module>"], files: ["a.py", "b.py"] };

  function graded(kinds, answers) {
    const key = kinds.map((kind) => ({ kind, answer: KEY[kind] }));
    const folder = scratchFolder({ "key.json": JSON.stringify(key), "answers.json": answers });
    execFileSync("python3", ["-I", GRADE, "key.json", "answers.json", "."], { cwd: folder });
    return ["reward.json", "ctrf.json"].map((name) => JSON.parse(readFileSync(join(folder, name), "utf8")));
  }

  test("takes a definition within two lines, and a set only when it is exact", () => {
    const cases = [
      ["definition", "a.py:12", "passed"],
      ["definition", "/app/a.py:8:5", "passed"],
      ["definition", "a.py:13", "failed"],
      ["definition", "b.py:10", "failed"],
      ["definition", ["a.py:10", "b.py:3"], "failed"],
      ["callers", ["./b.py:<module>", "a.py:Cart.one()", "a.py:one"], "passed"],
      ["callers", ["a.py:one"], "failed"],
      ["files", ["b.py", "a.py"], "passed"],
      ["files", ["a.py", "b.py", "c.py"], "failed"],
      ["files", { "a.py": 1 }, "failed"],
    ];
    const answers = Object.fromEntries(cases.map(([, answer], index) => [index + 1, answer]));
    const [reward, report] = graded(
      cases.map(([kind]) => kind),
      JSON.stringify(answers),
    );
    expect(report.results.tests.map(({ status }) => status)).toEqual(cases.map(([, , status]) => status));
    expect(reward).toEqual({ reward: 0.4, correct: 4 });
  });

  test.each(["", "[]", '{"1": '])("gives %j a graded zero", (answers) => {
    expect(graded(["files"], answers)[0]).toEqual({ reward: 0, correct: 0 });
  });
});
