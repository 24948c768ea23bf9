import { createHash } from "node:crypto";
import { type Dirent, existsSync, lstatSync, readdirSync, readFileSync, readlinkSync, statSync } from "node:fs";
import { join } from "node:path";
import ignore from "ignore";
import { errorCode } from "../../platform/errors.ts";
import { decodeText, ifExists } from "../../platform/files.ts";
import { isInside } from "../../platform/paths.ts";

export const HISTORY_FOLDERS = [".git", ".hg", ".svn", ".jj"];
const NEVER_SHIPPED = new Set([
  ...HISTORY_FOLDERS,
  ...["__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".DS_Store"],
  ...[".crucis", ".checkpoint.json"],
]);
/** Beyond these sizes, copying costs more than it protects. */
const BULKY_FILE_BYTES = 32 * 1024 * 1024;
const BULKY_FOLDER_FILES = 1000;

/** What a workspace holds, as sorted relative paths with `/`. */
export interface Tree {
  files: string[];
  /** Dependencies, huge files and large ignored folders, which a clean room shows read-only instead of copying. */
  borrowed: string[];
}

/** `needed` are paths that must be listed as files wherever they lie. */
export function scanTree(workspace: string, needed: readonly string[]): Tree {
  const ignored = ignore().add(contentOf(join(workspace, ".gitignore"))?.toString() ?? "");
  const tree: Tree = { files: [], borrowed: [] };
  const isNeeded = (path: string): boolean => needed.some((other) => isInside(path, other));
  const isBorrowed = (path: string, entry: Dirent): boolean => {
    const full = join(workspace, path);
    if (entry.name === "node_modules") return true;
    if (entry.isFile()) return statSync(full).size > BULKY_FILE_BYTES;
    if (!entry.isDirectory()) return false;
    const isEnvironment = ["pyvenv.cfg", "conda-meta"].some((mark) => existsSync(join(full, mark)));
    return isEnvironment || (ignored.ignores(`${path}/`) && countUpTo(full, BULKY_FOLDER_FILES) >= BULKY_FOLDER_FILES);
  };
  const visit = (folder: string): void => {
    for (const entry of entriesOf(join(workspace, folder))) {
      const path = folder ? `${folder}/${entry.name}` : entry.name;
      if (NEVER_SHIPPED.has(entry.name)) continue;
      if (isBorrowed(path, entry) && !isNeeded(path)) tree.borrowed.push(path);
      else if (entry.isDirectory()) visit(path);
      else if (entry.isFile() || entry.isSymbolicLink()) tree.files.push(path);
    }
  };
  visit("");
  return { files: tree.files.sort(), borrowed: tree.borrowed.sort() };
}

/** What this user cannot read, the code under test could not read either. */
export function ifReadable<T>(read: () => T): T | undefined {
  try {
    return ifExists(read);
  } catch (error) {
    if (["EACCES", "EPERM", "ELOOP"].includes(errorCode(error) ?? "")) return undefined;
    throw error;
  }
}

const entriesOf = (folder: string): Dirent[] => ifReadable(() => readdirSync(folder, { withFileTypes: true })) ?? [];

function countUpTo(folder: string, limit: number): number {
  let total = 0;
  for (const entry of entriesOf(folder)) {
    total += entry.isDirectory() ? countUpTo(join(folder, entry.name), limit - total) : 1;
    if (total >= limit) break;
  }
  return total;
}

export const digest = (content: string | Uint8Array): string => createHash("sha256").update(content).digest("hex");

/** A regular file's bytes. A pipe or a device would never end. */
export function contentOf(path: string): Buffer | undefined {
  return ifReadable(() => (statSync(path).isFile() ? readFileSync(path) : undefined));
}

/** Of a file's content and, for a link, of where it leads. Null when there is neither. */
export function digestOf(path: string): string | null {
  const content = contentOf(path);
  if (!ifReadable(() => lstatSync(path))?.isSymbolicLink()) return content ? digest(content) : null;
  return digest(`${readlinkSync(path)}\0${content ? digest(content) : ""}`);
}

export const asText = (content: Uint8Array): string => decodeText(content).replace(/\r\n?/g, "\n");
