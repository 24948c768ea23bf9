import { diagnose } from "../../objective/doctor.ts";
import { columns } from "../../platform/format.ts";
import { print, printJson } from "../../platform/terminal.ts";
import { defineCommand } from "../command.ts";
import { flag } from "../flags.ts";
import { projectFlags, projectFrom } from "./flags.ts";

export default defineCommand({
  args: "[OBJECTIVE]",
  description: "Check that the objective, sandbox, interpreter and agents are ready. Exit 1 if one is not.",
  flags: { "require-docker": flag.switch("Fail unless Docker answers"), ...projectFlags },
  examples: ["crux objective doctor"],
  async run({ args, flags }) {
    const result = await diagnose(projectFrom(args, flags), { requireDocker: flags["require-docker"] });
    if (flags.json) printJson(result);
    else print(columns(result.checks.map(({ status, id, message }) => [status, id, message])));
    return result.ok ? 0 : 1;
  },
});
