import { pastSessions } from "../../agent/history.ts";
import { columns, duration } from "../../platform/format.ts";
import { note, plainText, print, printJson } from "../../platform/terminal.ts";
import { defineCommand } from "../command.ts";
import { flag } from "../flags.ts";
import { sessionDirFlag } from "./flags.ts";

const TASK_WIDTH = 70;

export default defineCommand({
  description: "List this workspace's sessions, the most recently used first.",
  flags: { "session-dir": sessionDirFlag, json: flag.switch("Print JSON") },
  examples: ["crux sessions", "crux sessions --json"],
  async run({ flags }) {
    const sessions = [...pastSessions({ workspace: process.cwd(), folder: flags["session-dir"] })];
    const rows = sessions.map(({ id, modifiedAt, task }) => [
      id,
      `${duration(Math.max(0, Date.now() - modifiedAt))} ago`,
      plainText(task).replace(/\s+/g, " ").slice(0, TASK_WIDTH),
    ]);
    if (flags.json) printJson({ sessions });
    else if (rows.length) print(columns(rows));
    else note("This workspace has no sessions.");
    return 0;
  },
});
