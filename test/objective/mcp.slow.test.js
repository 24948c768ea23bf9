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
