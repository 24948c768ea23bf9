import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import ignore, { type Ignore } from "ignore";
import { readText } from "../../platform/files.ts";

/** In rising order of precedence. */
export const IGNORE_FILES = [".gitignore", ".ignore", ".cruxignore"];

/** The patterns of one folder, on top of those of the folders around it. */
export interface IgnoreRules {
  patterns: Ignore;
  /** Turns a path from the project's root into one from the folder of the patterns. */
  localPath(path: string): string;
  outer: IgnoreRules | undefined;
}

export function readIgnoreFiles(paths: readonly string[]): string {
  const read = (path: string): string => {
    try {
      return readText(path);
    } catch {
      return "";
    }
  };
  return paths.map(read).join("\n").trim();
}

export function addRules(outer: IgnoreRules | undefined, text: string, localPath: (path: string) => string) {
  return text
    ? { patterns: ignore({ ignorecase: false, allowRelativePaths: true }).add(text), localPath, outer }
    : outer;
}

/** True if the path is ignored, false if a `!` pattern asks for it, and otherwise undefined. Folders end in `/`. */
export function ignoreVerdict(rules: IgnoreRules | undefined, path: string): boolean | undefined {
  if (!rules) return undefined;
  const { ignored, unignored } = rules.patterns.test(rules.localPath(path));
  return ignored || unignored ? ignored : ignoreVerdict(rules.outer, path);
}

/** The ignore files of the repository around `root`, outermost first, each with the way down from it to the root. */
export function ignoreFilesAbove(root: string): { files: string[]; way: string }[] {
  const levels = [];
  let way = "";
  for (let folder = root; dirname(folder) !== folder; folder = dirname(folder)) {
    if (folder !== root) levels.unshift({ files: IGNORE_FILES.map((name) => join(folder, name)), way });
    if (existsSync(join(folder, ".git"))) return [{ files: [join(folder, ".git", "info", "exclude")], way }, ...levels];
    way = `${basename(folder)}/${way}`;
  }
  return [];
}
