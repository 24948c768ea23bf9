import { statSync } from "node:fs";

/** The coarsest clock of a common file system, which is FAT's. */
const CLOCK_TICK_MS = 2000;

/** What the file system says of a file. While it stays the same, so does the content. */
export type Stamp = readonly [size: number, modified: number, changed: number, inode: number];

export function stampOf(path: string): Stamp | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats && [stats.size, stats.mtimeMs, stats.ctimeMs, stats.ino];
  } catch {
    return undefined;
  }
}

export function sameStamp(a: Stamp | undefined, b: Stamp | undefined): boolean {
  return a !== undefined && b !== undefined && a[0] === b[0] && a[1] === b[1] && a[2] === b[2] && a[3] === b[3];
}

/** The stamp, if it can be relied on. A file written a moment ago could be written again and keep its stamp. */
export function settled(stamp: Stamp | undefined): Stamp | undefined {
  return stamp && Date.now() - stamp[2] > CLOCK_TICK_MS ? stamp : undefined;
}
