import { loadSpec } from "../../objective/project.ts";
import { sealProject } from "../../objective/sealing.ts";
import { readSeal } from "../../objective/verify/seal.ts";
import { UsageError } from "../../platform/errors.ts";
import { count } from "../../platform/format.ts";
import { print, printJson } from "../../platform/terminal.ts";
import { defineCommand } from "../command.ts";
import { flag } from "../flags.ts";
import { projectFlags, projectFrom, trialFlags, trialFrom } from "./flags.ts";

export default defineCommand({
  args: "[OBJECTIVE]",
  description: "Record the objective, its tests and their configuration as they are now, outside the workspace.",
  flags: { force: flag.switch("Replace the seal that exists"), ...trialFlags, ...projectFlags },
  examples: ["crux objective seal", "crux objective seal --force"],
  async run({ args, flags, interruption }) {
    const project = projectFrom(args, flags);
    if (readSeal(project) && !flags.force) {
      throw new UsageError("this objective is already sealed. To accept the tests as they are now, add --force.");
    }
    const options = { ...trialFrom(flags, interruption()), accepted: "everything" as const };
    const { seal } = await sealProject(project, loadSpec(project), options);
    const [suites, files] = [seal.suites.map(({ path }) => path), Object.keys(seal.guarded)];
    if (flags.json) printJson({ sealed: true, suites, files });
    else
      print(`Sealed the objective with ${count(suites.length, "suite")} (${count(files.length, "test file")} in all).`);
    return 0;
  },
});
