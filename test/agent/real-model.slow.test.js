import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { scratchFolder } from "../support/scratch.js";
import { attempt, cruxEvents, EMBEDDED, modelHome, startLlamaServer, TASKS, WINDOW } from "../support/small-model.js";

/** A tiny model may fail a task, but only in ways that are the model's own. */
const PROPER_ENDINGS = ["answered", "recovery-exhausted", "token-limit"];
const ofType = (events, wanted) => events.filter(({ type }) => type === wanted);

let home;
let server;
beforeAll(async () => {
  home = modelHome();
  server = await startLlamaServer(home);
});
afterAll(() => server?.stop());

/** A session that was killed after reading several times as much as the window holds. */
function longSession(folder) {
  const usage = { input: 0, cached: 0, output: 0, cost: 0 };
  const log = (part) =>
    Array.from({ length: 60 }, (_, n) => `worker ${part} finished job ${n * 37} in ${n % 9} s`).join("\n");
  const turns = Array.from({ length: 22 }, (_, part) => [
    {
      type: "reply",
      text: "",
      reasoning: "",
      truncated: false,
      usage,
      calls: [{ id: `call${part}`, name: "read", arguments: { path: `${part}.log` } }],
    },
    { type: "result", id: `call${part}`, name: "read", isError: false, text: log(part) },
  ]);
  const task =
    "Read the logs 0.log to 21.log. When you have read them all, create a file named done.txt that contains the word done.";
  const events = [
    { type: "session", version: 1, id: "long", workspace: folder },
    { type: "user", text: task },
    ...turns.flat(),
  ];
  const path = join(folder, "long.jsonl");
  writeFileSync(path, events.map((event) => `${JSON.stringify({ at: 1, ...event })}\n`).join(""));
  return path;
}

test("llama-server rejects a long session, and the run learns the window, compacts and ends properly", () => {
  const folder = scratchFolder();
  const { events, stderr } = cruxEvents(
    ["resume", longSession(folder), ...server.flags, "--context-window", "65536"],
    folder,
    home,
  );
  expect(ofType(events, "failure")[0], stderr).toMatchObject({
    kind: "overflow",
    message: expect.stringContaining("context size"),
  });
  const [compaction] = ofType(events, "compaction");
  expect(compaction.method).toBe("summary");
  expect(compaction.tokensBefore).toBeGreaterThan(WINDOW * 2);
  expect(ofType(events, "reply")[0].usage.input).toBeLessThan(WINDOW - 400);
  expect(PROPER_ENDINGS).toContain(events.at(-1).reason);
});

describe.each([
  ["behind llama-server", () => server.flags],
  ["embedded", () => [...EMBEDDED, "--offline"]],
])("the model, %s", (_, flags) => {
  test("does real work, and every run ends properly", () => {
    const runs = TASKS.slice(0, 3).map((task) => attempt(task, flags(), home));
    for (const { status, events, stderr } of runs) {
      expect(ofType(events, "start")[0]?.window, stderr).toBe(WINDOW);
      expect(PROPER_ENDINGS, stderr).toContain(events.at(-1).reason);
      expect(status).toBe(events.at(-1).reason === "answered" ? 0 : 1);
    }
    expect(runs.flatMap(({ events }) => ofType(events, "result")).some(({ isError }) => !isError)).toBe(true);
  });
});
