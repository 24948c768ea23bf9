import fc from "fast-check";
import { expect, test } from "vitest";
import { encode } from "../../src/objective/verify/node/encode.ts";
import { matches } from "../../src/objective/verify/values.ts";
import { open, PROFILES, problemsOf } from "./projects.js";

/** Each row is `[what the function returns, what the case expects]`; a row that is an object is a whole case. */
async function judged(target, code, rows) {
  const examples = rows.map((row) => (Array.isArray(row) ? { input: `(${row[0]})`, output: row[1] } : row));
  const objective = {
    name: "echo",
    description: "",
    target_files: [target],
    implementation_constraint_profile: "loose",
    examples,
    holdout: [],
  };
  const verdict = await open({
    files: { ...PROFILES, "objective.yaml": JSON.stringify(objective), [target]: code },
  }).verify();
  return { ...verdict, problems: verdict.checks.find(({ kind }) => kind === "examples")?.problems };
}

const PYTHON = `import asyncio, collections, dataclasses, enum, json

@dataclasses.dataclass
class Point:
    x: float
    y: int = 0

Pair = collections.namedtuple("Pair", "a b")
Colour = enum.IntEnum("Colour", "RED BLUE")

async def echo(value=None, run=None):
    print("called")
    await asyncio.sleep(0)
    return run() if run else value
`;

test("Python values that are equal match", async () => {
  const verdict = await judged("echo.py", PYTHON, [
    ["0.1 + 0.2", "0.3"],
    ["2.0", "2"],
    ["True", "1"],
    ["10**5000", "10**5000"],
    ["float('nan')", "nan"],
    ["{3, (1, 0.1 + 0.2)}", "frozenset({(1, 0.3), 3})"],
    ["Counter('aab')", "{'b': 1, 'a': 2}"],
    ["(1, 2),", "1, 2"],
    ["Point(1.5, 2)", "Point(1.5, y=2)"],
    ["[Point(1)]", "[Point(x=1)]"],
    ["Pair(1, 2)", "(1, 2)"],
    ["Colour.RED", "Colour.RED"],
    ["Colour.BLUE", "2"],
    ["Decimal('0.50')", "Fraction(1, 2)"],
    ["date(2024, 1, 2)", "datetime.date(2024, 1, 2)"],
    ["b'\\xff', ", "bytearray([255])"],
    ["'\\ud800 é\\n'", "'\\ud800 é\\n'"],
    ["value=1j", "[1j for _ in range(1)][0]"],
    ["(1, {2})", [1, [2]]],
    ["Point(1, 2)", { x: 1, y: 2 }],
    { input: "(3.14159)", output: "3.14", tolerance: 0.01 },
    { input: "(run=lambda: json.loads(''))", raises: "ValueError" },
    { input: "(run=lambda: json.loads(''))", raises: "json.JSONDecodeError" },
  ]);
  expect(problemsOf(verdict)).toBe("");
  expect(verdict.verdict).toBe("verified");
});

test("Python values that differ do not", async () => {
  const rows = [
    ["[1, 2]", "(1, 2)"],
    ["0.3001", "0.3"],
    ["10**18 + 1", "10**18"],
    ["1e12 + 0.5", "10**12"],
    ["'1'", "1"],
    ["Point(1, 2)", "Point(1, 3)"],
    ["Pair(1, 2)", "Point(1, 2)"],
    { input: "(run=lambda: {}[1])", raises: "ValueError" },
    { input: "(undefined_name)", raises: "NameError" },
    { input: "(None)", raises: "Exception" },
  ];
  const { problems } = await judged("echo.py", PYTHON, rows);
  expect(problems).toHaveLength(rows.length);
  expect(problems[5]).toBe("expected that echo(Point(1, 2)) returns Point(1, 3), but it returned Point(x=1, y=2)");
});

const TYPESCRIPT = `export class Point {
  constructor(readonly x: number, readonly y: number) {}
}
export class Refusal extends RangeError {}
export default async function echo(value: unknown): Promise<unknown> {
  console.log("called");
  if (value instanceof Error) throw value;
  return value;
}
`;

test("JavaScript values that are equal match", async () => {
  const verdict = await judged("echo.ts", TYPESCRIPT, [
    ["0.1 + 0.2", "0.3"],
    ["NaN", "NaN"],
    ["2n ** 80n", "2n ** 80n"],
    ["", "undefined"],
    ["{ b: [1], a: null }", "{ a: null, b: [1] }"],
    ["new Set([2, 1])", "new Set([1, 2])"],
    ["new Map([[1, new Date(5)]])", "new Map([[1, new Date(5)]])"],
    ["new Point(1, 2)", "new Point(1, 2)"],
    ["new Point(1, 2)", "{ x: 1, y: 2 }"],
    { input: "(new Refusal())", raises: "RangeError" },
    { input: ["text"], output: "text" },
  ]);
  expect(problemsOf(verdict)).toBe("");
  expect(verdict.verdict).toBe("verified");
});

test("JavaScript values that differ do not", async () => {
  const rows = [
    ["true", "1"],
    ["null", "undefined"],
    ["1e12 + 1", "1e12"],
    ["new Map()", "{}"],
    ["[Promise.resolve()]", "[{}]"],
    ["new String('a')", "'a'"],
    ["{ x: 1, y: 2 }", "new Point(1, 2)"],
    { input: "(new TypeError())", raises: "RangeError" },
  ];
  expect((await judged("echo.ts", TYPESCRIPT, rows)).problems).toHaveLength(rows.length);
});

test.each([
  ["echo.py", "(1", "1", "input"],
  ["echo.py", "(1), (2)", "1", "input"],
  ["echo.py", "(1)", "hello", "output"],
  ["echo.ts", "(1)", "Hello", "output"],
])("in %s, the case %s → %s is invalid", async (target, input, output, part) => {
  expect(await judged(target, "", [{ input, output }])).toMatchObject({
    code: 2,
    verdict: "invalid",
    reason: expect.stringContaining(`objective.yaml:1: this ${part}`),
  });
});

test("a value matches its copy, and JSON data matches only what it equals", () => {
  const same = (a, b) => matches(encode(a), encode(b), { isPlain: false, tolerance: 0 });
  const anything = fc.anything({
    withSet: true,
    withMap: true,
    withBigInt: true,
    withDate: true,
    withTypedArray: true,
    key: fc.stringMatching(/^[a-c]$/),
  });
  fc.assert(
    fc.property(anything, (value) => same(value, structuredClone(value))),
    { seed: 2 },
  );
  const small = fc.anything({
    values: [fc.constantFrom(0, 1, "1", null, true)],
    key: fc.constant("k"),
    maxKeys: 1,
    maxDepth: 2,
  });
  fc.assert(
    fc.property(small, small, (a, b) => same(a, b) === (JSON.stringify(a) === JSON.stringify(b))),
    { seed: 3, numRuns: 1000 },
  );
});
