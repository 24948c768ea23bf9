import { expect, test } from "vitest";
import { until } from "../support/crux.js";
import { connect } from "./client.js";
import { hasPytest, open } from "./projects.js";
import { FRESH, fenced, rolePlayer, write } from "./script.js";

const NO_FINDINGS = { attack_vectors: [], generalization_gaps: [], suggested_probe_tests: [] };

for (const runner of ["pytest", "node:test"]) {
  const project = FRESH[runner];
  const testIfAble = test.skipIf(runner === "pytest" && !hasPytest);

  testIfAble(`${runner}: a client goes step by step from an objective to verified code`, async () => {
    const place = open(project);
    const { call, read } = await connect(place);
    const task = { task_name: "initials" };
    expect((await call("get_prompt", { step: "generation" })).prompt).toContain(project.suitePath);
    expect(await call("submit_test_suite", { ...task, test_source: project.wrong })).toMatchObject({ accepted: false });
    expect((await call("run_probe", task)).error).toContain("no approved suite");

    expect(await call("submit_test_suite", { ...task, test_source: project.weak })).toMatchObject({ accepted: true });
    expect((await call("get_prompt", { ...task, step: "adversary" })).prompt).toContain(project.weak.trim());
    expect(await call("submit_adversarial_report", { ...task, ...NO_FINDINGS })).toMatchObject({
      status: "weak",
      tests_are_weak: true,
    });
    expect((await call("get_prompt", { step: "generation" })).prompt).toContain("accepts a lookup table");

    await call("submit_test_suite", { ...task, test_source: project.strong });
    expect(await call("run_probe", { ...task, probe_code: project.cheat })).toMatchObject({
      status: "complete",
      probe_passed: false,
    });
    expect(await call("write_tests")).toMatchObject({ written: [project.suitePath] });
    expect(await read("task/initials/test-suite")).toBe(project.strong);
    expect(await read("checkpoint")).toContain("complete");

    place.write({ [project.target]: project.overfit });
    expect(await call("verify_implementation")).toMatchObject({
      overall: false,
      tests_passed: true,
      holdout_passed: false,
    });
    place.write({ [project.target]: project.honest });
    expect(await call("verify_implementation")).toMatchObject({ overall: true, holdout_total: 2, holdouts: "exposed" });

    place.write({ [project.suitePath]: project.weak });
    expect((await call("write_tests")).error).toContain("changed since the seal");
    expect(await call("verify_implementation")).toMatchObject({ overall: false, verdict: "tampered" });
  });

  testIfAble(`${runner}: one call runs the pipeline, with progress`, async () => {
    const model = await rolePlayer({
      suites: [fenced(project.weak), fenced(project.strong)],
      turns: [write(project.target, project.overfit), "Done.", write(project.target, project.honest), "Done."],
    });
    const { call } = await connect(open(project), ["--authorize", ...model.flags]);
    const progress = [];
    const result = await call("run", {}, { onprogress: ({ message }) => progress.push(message) });
    expect(result).toMatchObject({ passed: true, evaluation: { attempts: 2 } });
    expect(progress).toEqual(expect.arrayContaining(["initials: strengthening the suite", "verifying"]));
    model.expectNoHoldout();
  });
}

const HALVE = {
  "halve.py": {
    existing: "from dataclasses import dataclass\n\n@dataclass\nclass Half:\n    size: float\n",
    cases: '[{input: "(3,)", output: "Half(1.5)"}, {input: "(-1,)", raises: ValueError}]',
    suite: (error) => `import asyncio, pytest
from halve import Half, halve
def test_example(): assert asyncio.run(halve(3)) == Half(1.5)
def test_beyond(): assert asyncio.run(halve(8)) == Half(4)
@pytest.mark.parametrize("number", [-1, -7])
def test_negative(number):
    with pytest.raises(${error}, match="negative"): asyncio.run(halve(number))
`,
    errors: ["ValueError", "KeyError"],
  },
  "halve.cjs": {
    existing: "exports.TWO = 2;\n",
    cases: "[{input: [3], output: {size: 1.5}}, {input: [-1], raises: RangeError}]",
    suite: (
      error,
    ) => `const [assert, test, { halve, TWO }] = ["node:assert/strict", "node:test", "../halve.cjs"].map(require);
test("example", async () => assert.deepEqual(await halve(3), { size: 3 / TWO }));
test("beyond", async () => assert.deepEqual(await halve(8), { size: 4 }));
for (const number of [-1, -7]) test("negative", () => assert.rejects(halve(number), ${error}));
`,
    errors: ["RangeError", "TypeError"],
  },
};

test.skipIf(!hasPytest).each(Object.entries(HALVE))(
  "%s: agreement covers exceptions, async and the rest of the file",
  async (target, { existing, cases, suite, errors }) => {
    const objective = `name: halve\ndescription: Halves.\nsignature: async halve(n)\ntarget_files: [${target}]\nholdout: []\nexamples: ${cases}`;
    const { call } = await connect(open({ files: { "objective.yaml": objective, [target]: existing } }));
    const submit = (error) => call("submit_test_suite", { task_name: "halve", test_source: suite(error) });
    expect((await submit(errors[1])).problems).toEqual([
      expect.stringMatching(/negative.* fails on code that gives exactly/),
    ]);
    expect((await submit(errors[0])).problems).toEqual([]);
    expect(await call("run_probe", { task_name: "halve" })).toMatchObject({ status: "complete" });
  },
);

test("a cancelled call hangs up on the model, and frees the objective", async () => {
  const model = await rolePlayer({ suites: [() => undefined] });
  const { call } = await connect(open(FRESH["node:test"]), ["--authorize", ...model.flags]);
  const cancel = new AbortController();
  const running = call("run_fit", {}, { signal: cancel.signal });
  const request = await until(() => model.asked.suites[0], 120);
  cancel.abort();
  await expect(running).rejects.toThrow();
  await until(() => request.response.destroyed);
  await until(async () => (await call("reset")).reset);
});
