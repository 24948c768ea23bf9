import type { Catalogue } from "../command.ts";

export const agentCommands: Catalogue = {
  run: { summary: "Work on a task until it is done", load: () => import("./run.ts") },
  resume: { summary: "Carry on with a session that was stopped or killed", load: () => import("./resume.ts") },
};
