import { toTrajectory } from "../../eval/health/atif.ts";
import { latestSessionAt } from "../../eval/health/sources.ts";
import { UsageError } from "../../platform/errors.ts";
import { printJson } from "../../platform/terminal.ts";
import { readSession } from "../../session/reader.ts";
import { defineCommand } from "../command.ts";
import { jsonFlag } from "./output.ts";

export default defineCommand({
  args: "[SESSION]",
  description:
    "Prints a session in ATIF, Harbor's trajectory format. SESSION is an id, a file, or a folder whose latest session " +
    "is meant; by default, this workspace's latest.",
  flags: { json: { ...jsonFlag, help: "Accepted, though the output is always JSON" } },
  examples: ["crux eval trajectory > trajectory.json"],
  async run({ args: [source] }) {
    const path = latestSessionAt(source);
    const trajectory = toTrajectory(readSession(path));
    if (trajectory.steps.length === 0) throw new UsageError(`${path} holds no session events. Give a session's file.`);
    printJson(trajectory);
    return 0;
  },
});
