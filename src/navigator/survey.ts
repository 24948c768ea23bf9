import { opendirSync } from "node:fs";
import { join } from "node:path";
import { languageOf } from "./languages/registry.ts";
import { reasonToSkipFolder } from "./store/skipping.ts";

/** Below this, reading and searching the files answers a question about as cheaply. */
const ENOUGH_FILES = 25;
const MAX_ENTRIES = 2000;

function* entriesOf(folder: string) {
  try {
    const entries = opendirSync(folder);
    try {
      for (let entry = entries.readSync(); entry; entry = entries.readSync()) yield entry;
    } finally {
      entries.closeSync();
    }
  } catch {
    // A folder that cannot be read holds nothing to navigate.
  }
}

/** Whether a workspace holds enough supported source to gain from the navigator. It looks at few entries, nearest first. */
export function isWorthNavigating(root: string): boolean {
  const folders = [root];
  let [seen, sources] = [0, 0];
  for (const folder of folders) {
    for (const entry of entriesOf(folder)) {
      if (entry.isFile() && languageOf(entry.name) && ++sources >= ENOUGH_FILES) return true;
      if (++seen >= MAX_ENTRIES) return false;
      const isProjects =
        entry.isDirectory() && !/^(\.|v?env$|__pycache__$|target$)/.test(entry.name) && !reasonToSkipFolder(entry.name);
      if (isProjects) folders.push(join(folder, entry.name));
    }
  }
  return false;
}
