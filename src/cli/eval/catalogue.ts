import type { Catalogue } from "../command.ts";

export const evalCommands: Catalogue = {
  report: { summary: "Score Harbor jobs and say why each trial failed", load: () => import("./report.ts") },
  compare: { summary: "Test whether one job really did better than another", load: () => import("./compare.ts") },
  health: { summary: "Show how Crux's recoveries fared in jobs or sessions", load: () => import("./health.ts") },
};
