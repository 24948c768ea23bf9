import type { Catalogue } from "../command.ts";

export const agentCommands: Catalogue = {};
