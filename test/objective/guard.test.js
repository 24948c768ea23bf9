import { expect, test } from "vitest";
import { bash, call, scriptedModel } from "../support/model.js";
import { hasSandbox, javascript, open, SECRET } from "./projects.js";
import { write } from "./script.js";

const run = (place, model, env) =>
  place.crux(["run", "Make it so.", "--objective", "objective.yaml", ...model.flags], { env });

test.skipIf(!hasSandbox)("crux run --objective cannot finish on its own word, or read the holdouts", async () => {
  const place = open(javascript);
  place.link({ "AGENTS.md": "objective.yaml" });
  const model = await scriptedModel([
    call("read", { path: "objective.yaml" }),
    bash(`cat objective.yaml AGENTS.md; grep -ri 'xv[0-9]' . ${place.home}`),
    write("tests/gaps.test.js", ""),
    write("names.js", javascript.memorised('return "";')),
    "All done.",
    write("names.js", javascript.honest),
    "Now it is general.",
  ]);
  expect(await run(place, model)).toMatchObject({ code: 0, stdout: expect.stringContaining("Now it is general.") });
  expect(model.requests[0].text).toContain('initials("plato") returns "P"');
  expect(model.requests[5].latest).toContain("the hidden cases do not all pass");
  expect(model.requests.at(-1).text).not.toMatch(SECRET);
  expect(place.read("tests/gaps.test.js")).toBe(javascript.files["tests/gaps.test.js"]);
  expect(await place.json(["status"])).toMatchObject({ evaluation_passed: true });
});

test("it exits 1 when the verifier has refused it too often", async () => {
  const model = await scriptedModel(() => "All done.");
  const { code, stderr } = await run(open(javascript), model, { MAX_ITERATIONS: "2" });
  expect({ code, requests: model.requests.length }).toEqual({ code: 1, requests: 2 });
  expect(stderr).toContain("The objective is not verified");
});
