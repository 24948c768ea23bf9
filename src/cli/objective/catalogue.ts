import type { Catalogue } from "../command.ts";

export const objectiveCommands: Catalogue = {
  init: { summary: "Create a sample objective", load: () => import("./init.ts") },
  validate: { summary: "Check an objective and its cases", load: () => import("./validate.ts") },
  run: { summary: "Fit the tests, then implement and verify", load: () => import("./run.ts") },
  "run-fit": { summary: "Write, attack and seal the tests", load: () => import("./run-fit.ts") },
  "run-evaluate": { summary: "Implement until the code is verified", load: () => import("./run-evaluate.ts") },
  seal: { summary: "Record the tests that the code will be judged against", load: () => import("./seal.ts") },
  verify: { summary: "Judge the code, with no model", load: () => import("./verify.ts") },
  summary: { summary: "Show each task's progress and the last verdict", load: () => import("./summary.ts") },
  status: { summary: "The same as summary", load: () => import("./summary.ts") },
  doctor: { summary: "Check the sandbox, interpreter and agents", load: () => import("./doctor.ts") },
  mcp: { summary: "Serve objectives over MCP", load: () => import("./mcp.ts") },
};
