import type { Catalogue } from "../command.ts";

export const evalCommands: Catalogue = {};
