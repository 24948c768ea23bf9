import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { workspace } from "./crux.js";
import { scriptedModel } from "./model.js";

export const summarise = () => "## Progress\nSUMMARY: all steps so far succeeded.";

export function sessionFiles({ home }) {
  const all = readdirSync(home, { recursive: true }).filter((path) =>
    /sessions[/\\][^/\\]+[/\\][^/\\]+\.jsonl$/.test(path),
  );
  return all.sort().map((path) => join(home, path));
}

export const eventsIn = (path) =>
  readFileSync(path, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

/** Runs `crux run` against a scripted model. `results` holds what the model was shown after each of its replies. */
export async function runTask(
  script,
  { task = "Do the task.", flags = [], files, env, server, place = workspace(files) } = {},
) {
  const model = await scriptedModel(script, server);
  const outcome = await place.crux(["run", task, ...model.flags, ...flags], { env });
  const events = () => eventsIn(sessionFiles(place).at(-1));
  return {
    ...outcome,
    place,
    model,
    events,
    results: model.requests.slice(1).map((request) => request.latest),
    transitions: () => events().flatMap((event) => (event.type === "transition" ? event.reason : [])),
  };
}

/** Whether a process is running, which a zombie is not. */
export function isAlive(pid) {
  try {
    process.kill(Number(pid), 0);
    return process.platform !== "linux" || !/\) Z /.test(readFileSync(`/proc/${Number(pid)}/stat`, "utf8"));
  } catch {
    return false;
  }
}
