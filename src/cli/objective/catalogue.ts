import type { Catalogue } from "../command.ts";

export const objectiveCommands: Catalogue = {};
