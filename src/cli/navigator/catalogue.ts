import type { Catalogue } from "../command.ts";

export const navigatorCommands: Catalogue = {};
