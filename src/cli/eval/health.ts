import { summariseHealth } from "../../eval/health/health-summary.ts";
import { sessionsAt, workspaceSessions } from "../../eval/health/sources.ts";
import { renderText } from "../../eval/report/blocks.ts";
import { healthBlocks } from "../../eval/report/health-blocks.ts";
import { print, printJson } from "../../platform/terminal.ts";
import { defineCommand } from "../command.ts";
import { jsonFlag } from "./output.ts";

export default defineCommand({
  args: "[SOURCE...]",
  description:
    "Shows how the agent's machinery fared: compaction, truncation, stalls, retries and idle time. A SOURCE is a " +
    "Harbor job, a session's id or file, or a folder of sessions.\nWith none, it reads this workspace's sessions.",
  flags: { json: jsonFlag },
  examples: ["crux eval health", "crux eval health jobs/nightly --json"],
  async run({ args, flags }) {
    const groups = args.length ? args.flatMap(sessionsAt) : [workspaceSessions(process.cwd())];
    const health = groups.map(({ name, sessions }) => ({ name, ...summariseHealth(sessions) }));
    if (flags.json) printJson({ health });
    else print(renderText(health.flatMap((summary) => healthBlocks(summary.name, summary))));
    return 0;
  },
});
