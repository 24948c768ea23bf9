import { describeSummary } from "../../objective/report.ts";
import { openRun } from "../../objective/run.ts";
import { summarise } from "../../objective/summary.ts";
import { print, printJson } from "../../platform/terminal.ts";
import { defineCommand } from "../command.ts";
import { flag } from "../flags.ts";
import { projectFlags, projectFrom } from "./flags.ts";

export default defineCommand({
  args: "[OBJECTIVE]",
  description: "Show how far each task has come, and whether the last verdict still holds.",
  flags: { task: flag.list("NAME", "Show only this task; may be repeated"), ...projectFlags },
  examples: ["crux objective summary", "crux objective status --json"],
  async run({ args, flags }) {
    const summary = summarise(openRun(projectFrom(args, flags), { tasks: flags.task }));
    if (flags.json) printJson(summary);
    else print(describeSummary(summary));
    return 0;
  },
});
