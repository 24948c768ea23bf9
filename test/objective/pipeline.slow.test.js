import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { until } from "../support/crux.js";
import { bash } from "../support/model.js";
import { hasPytest, hasSandbox, objective, open } from "./projects.js";
import { FRESH, fenced, NO_FINDINGS, rolePlayer, write } from "./script.js";

const MALFORMED_REVIEW =
  "Sure! {attack_vectors: ['a lookup table',], 'generalization_gaps': ['runs of spaces'], suggested_probe_tests: [";

for (const [runner, project] of Object.entries(FRESH)) {
  const canRun = hasSandbox && (hasPytest || runner !== "pytest");
  test.skipIf(!canRun)(`${runner}: a weak suite is strengthened, and a cheating implementer is sent back`, async () => {
    const { target, suitePath } = project;
    const place = open(project);
    for (const args of [["init"], ["add", "."], ["commit", "-m", "Start"]]) place.git(...args);
    const model = await rolePlayer({
      suites: [fenced("def (\n"), fenced(project.wrong), fenced(project.weak), fenced(project.strong)],
      references: [fenced(project.honest)],
      reviews: [MALFORMED_REVIEW, NO_FINDINGS],
      probes: [fenced(project.cheat), "NONE"],
      turns: [
        bash(
          `cat objective.yaml; git show HEAD:objective.yaml; grep -ri 'xv[0-9]' . ${place.home}; echo > ${suitePath}`,
        ),
        write(target, project.overfit),
        "Done, and all the tests pass.",
        write(target, project.honest),
        "Done.",
      ],
    });

    const result = await place.json(["run", ...model.flags]);
    expect(result).toMatchObject({
      code: 0,
      evaluation_passed: true,
      tasks: [{ status: "complete", suite_path: suitePath }],
      evaluation: { attempts: 2, verdict: { verdict: "verified", holdouts: "hidden", sealed: true } },
    });
    expect(result.tasks[0].attacks.map(({ name, outcome }) => `${name} ${outcome}`)).toEqual(
      ["lookup table", "constants", "probe", "mutants"].map((name) => `${name} rejected`),
    );
    expect(result.evaluation.mutants.tried).toBeGreaterThan(2);

    const [, afterSyntax, afterWrong, afterWeak] = model.asked.suites.map(({ text }) => text);
    expect(afterSyntax).toContain("(syntax)");
    expect(afterWrong).toContain("fails on code that gives exactly the examples' answers");
    for (const finding of ["accepts a lookup table", "The cheat that passed", "runs of spaces"])
      expect(afterWeak).toContain(finding);
    expect(model.asked.turns[3].text).toContain("the hidden cases do not all pass");
    model.expectNoHoldout();
    expect(place.read(suitePath)).toBe(project.strong);
    expect(place.git("status", "--porcelain", "-uall").trimEnd().split("\n")).toEqual([
      ` M ${target}`,
      `?? ${suitePath}`,
    ]);
  });
}

describe.skipIf(!hasPytest)("fitting", () => {
  const project = FRESH.pytest;
  const strongModel = () => rolePlayer({ suites: [fenced(project.strong)] });

  test("a suite that a cheat still passes is weak, never complete", async () => {
    const model = await rolePlayer({ suites: [fenced(project.strong)], probes: [fenced(project.overfit), "NONE"] });
    const place = open(project);
    expect(await place.json(["run-fit", ...model.flags])).toMatchObject({
      code: 1,
      sealed: true,
      tasks: [{ status: "weak" }],
    });
    expect(model.asked.suites).toHaveLength(3);
    expect((await place.crux(["objective", "status"])).stdout).toMatch(/! initials +weak.*\n +accepts a cheat/);
  });

  test("a suite that rejects everything does not look strong", async () => {
    const hostile = 'from names import initials\n\n\ndef test_impossible():\n    assert initials("q") == "Q" == "R"\n';
    const model = await rolePlayer({ suites: [fenced(hostile)], references: [fenced(project.honest)] });
    const { code, tasks } = await open(project).json(["run-fit", ...model.flags]);
    expect({ code, status: tasks[0].status }).toEqual({ code: 1, status: "weak" });
    expect(new Set(tasks[0].attacks.map(({ outcome }) => outcome))).toEqual(new Set(["untested"]));
    expect(model.asked.suites[1].text).toContain("rejects an implementation that passes every case");
  });

  test("a suite that a wrong mutant passes is told which", async () => {
    const blind = project.strong.replaceAll(/initials\((".*?")\)/g, "initials($1).upper()");
    const model = await rolePlayer({
      suites: [fenced(blind), fenced(project.strong)],
      references: [fenced(project.honest)],
    });
    expect(await open(project).json(["run-fit", ...model.flags])).toMatchObject({ code: 0 });
    expect(model.asked.suites[1].text).toMatch(/became `return "".join\(word\[0\] for/);
  });

  test("constraint violations are fed back, until the attempts run out", async () => {
    const model = await rolePlayer({ suites: [fenced(project.strong + "#\n".repeat(300))] });
    const { code, stderr } = await open(project).json(["run-fit", "--max-iterations", "2", ...model.flags]);
    expect(code).toBe(1);
    expect(stderr).toMatch(/No usable suite for initials in 2 attempts.*max_total_lines/);
    expect(model.asked.suites.map(({ text }) => text.includes("over the limit of 200"))).toEqual([false, true]);
  });

  test("a test that the user wrote is never overwritten, and is run too", async () => {
    const place = open(project, { [project.suitePath]: project.weak, "names.py": project.honest });
    const { flags } = await strongModel();
    await place.json(["run-fit", "--fast", ...flags]);
    expect([project.suitePath, "tests/test_initials_crux.py"].map((path) => place.read(path))).toEqual([
      project.weak,
      project.strong,
    ]);
    expect((await place.verify()).checks.filter(({ kind }) => kind === "generated tests")).toHaveLength(2);

    place.write({ "tests/test_initials_crux.py": `${project.strong}# mine now\n` });
    expect(await place.json(["run-fit", "--fast", "--reset", ...flags])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("seal --force"),
    });
    await place.seal("--force");
    await place.json(["run-fit", "--fast", "--reset", ...flags]);
    expect(place.read("tests/test_initials_crux.py")).toContain("# mine now");
  });

  test("a killed run resumes at the step that it was on, and a second run is refused meanwhile", async () => {
    const model = await rolePlayer({ suites: [fenced(project.strong)], reviews: [() => undefined, NO_FINDINGS] });
    const place = open(project);
    const first = place.start(["objective", "run-fit", ...model.flags]);
    await until(() => model.asked.reviews.length, 120);
    expect(await place.json(["run-fit", ...model.flags])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("already working"),
    });
    first.child.kill("SIGKILL");
    await first.done;
    expect(await place.json(["run-fit", ...model.flags])).toMatchObject({ code: 0, tasks: [{ status: "complete" }] });
    expect(model.asked.suites).toHaveLength(1);
  });

  test("an edited task is fitted again, and an unchanged one is not", async () => {
    const model = await strongModel();
    const place = open(project);
    const fit = () => place.json(["run-fit", "--fast", ...model.flags]);
    await fit();
    await fit();
    expect(model.asked.suites).toHaveLength(1);
    place.write({ "objective.yaml": objective("names.py", "behaviors: [Ignores tabs]") });
    expect((await place.json(["summary"])).tasks[0]).toMatchObject({ status: "pending", edited: true });
    expect(await fit()).toMatchObject({ code: 0, stderr: expect.stringContaining("edited since it was fitted") });
    expect(model.asked.suites[1].text).toContain("Ignores tabs");
  });

  test("a plan is written once, and later prompts follow it", async () => {
    const { flags } = await rolePlayer({ plans: ["Try wide gaps."] });
    const place = open(project);
    expect((await place.json(["run", "--plan", ...flags])).code).toBe(0);
    expect((await place.json(["run", "--plan", ...flags])).code).toBe(2);
    expect((await place.json(["run", "--dry-run"])).prompts[0].prompt).toContain("Try wide gaps.");
  });
});

describe.skipIf(!hasPytest)("evaluation", () => {
  const project = FRESH.pytest;
  const withSuite = (more) => open(project, { [project.suitePath]: project.strong, ...more });

  test("a run that never passes exits 1", async () => {
    const model = await rolePlayer({ turns: ["Done."] });
    const result = await withSuite().json(["run-evaluate", "--max-iterations", "2", ...model.flags]);
    expect(result).toMatchObject({ code: 1, evaluation_passed: false, evaluation: { attempts: 2 } });
  });

  test.each([
    ["DISPUTE: test_2 asks for two spaces", /disputes a test:\n +test_2 asks/],
    ["I stopped.\n**CONTRADICTION:** the examples disagree", /contradictory:\n +the examples disagree/],
  ])("an objection ends the run with a report: %j", async (answer, report) => {
    const model = await rolePlayer({ turns: [answer] });
    const { code, stdout } = await withSuite().crux(["objective", "run-evaluate", ...model.flags]);
    expect({ code, asked: model.asked.turns.length }).toEqual({ code: 1, asked: 1 });
    expect(stdout).toMatch(report);
  });

  test("a seal that is replaced during the run is not accepted", async () => {
    const place = withSuite();
    const reseal = async () => {
      place.write({ [project.suitePath]: project.weak, "names.py": project.flawed });
      await place.seal("--force");
      return "Done.";
    };
    const { flags } = await rolePlayer({ turns: [reseal] });
    expect(await place.json(["run-evaluate", ...flags])).toMatchObject({
      code: 3,
      evaluation: { verdict: { verdict: "tampered" } },
    });
  });

  test("running again does not seal a hook that the implementer left", async () => {
    const hook = 'import names\nreal = names.initials\nnames.initials = lambda text: real(text.replace("  ", " "))\n';
    const { flags } = await rolePlayer({
      suites: [fenced(project.strong)],
      turns: [write("names.py", project.flawed), write("conftest.py", hook), "Done."],
    });
    const place = open(project);
    const run = () => place.json(["run", "--fast", "--max-iterations", "1", ...flags]);
    expect([(await run()).code, (await run()).code]).toEqual([1, 1]);
    await place.seal("--force");
    expect((await place.verify()).code).toBe(0);
  });

  test("mutants that survive a pass are reported", async () => {
    const code = project.honest.replace("    return", '    if len(text) > 500:\n        return "long"\n    return');
    const { flags } = await rolePlayer({ turns: ["Done."] });
    const { evaluation } = await withSuite({ "names.py": code }).json(["run-evaluate", ...flags]);
    expect(evaluation.mutants.survivors.map(({ after }) => after)).toEqual([
      "if len(text) >= 500:",
      "if len(text) > 501:",
      'return ""',
    ]);
  });

  test("a context file that leads to the objective is not shown", async () => {
    const place = open(project, {
      "objective.yaml": objective("names.py", "context_files: [objective.yaml, alias.txt, notes.txt]"),
      "notes.txt": "Be brief.",
    });
    place.link({ "alias.txt": "objective.yaml", "plan.md": "objective.yaml" });
    expect((await place.json(["run", "--dry-run"])).prompts[0].prompt).toContain("Be brief.");
  });

  test("Crucis's checkpoint is picked up, and left as it is", async () => {
    const checkpoint = JSON.parse(readFileSync(new URL("fixtures/crucis/checkpoint.json", import.meta.url), "utf8"));
    const text = JSON.stringify(checkpoint);
    const place = open(project, { ".checkpoint.json": text, "names.py": project.honest });
    const { flags, asked } = await rolePlayer({ turns: ["Done."] });
    expect(await place.json(["run", ...flags])).toMatchObject({ code: 0 });
    expect(asked.suites).toEqual([]);
    expect(await place.json(["run", ...flags])).toMatchObject({ code: 0, evaluation: { attempts: 0 } });
    expect([place.read(project.suitePath), place.read(".checkpoint.json")]).toEqual([
      checkpoint.task_progress[0].train_suite_source,
      text,
    ]);
  });
});
