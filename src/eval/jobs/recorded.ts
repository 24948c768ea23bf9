// Reading what other programs left in a job folder. Any file may be absent, cut short, huge or of another version.
import { closeSync, openSync, readFileSync, readSync, statSync } from "node:fs";
import { sep } from "node:path";
import * as v from "valibot";
import { CruxError } from "../../platform/errors.ts";
import { ifExists } from "../../platform/files.ts";

const MAX_JSON_BYTES = 200e6;
/** Of a longer log, half of this is read from each end. */
const MAX_LOG_BYTES = 2e6;

const absent = (): undefined => undefined;

/** A field that counts as absent when it is null or of another type. */
export const lenient = <Schema extends v.GenericSchema>(schema: Schema) =>
  v.fallback(v.nullish(schema, absent), absent);

/** `join` for a path that is already normal. It is called for every file of every trial, and `join` is slow. */
export const below = (folder: string, ...names: string[]): string => `${folder}${sep}${names.join(sep)}`;

/** The value of a file that Harbor itself wrote, or undefined if there is none. Throws when it cannot be read. */
export function readJson(path: string): unknown {
  const text = ifExists(() => readFileSync(path, "utf8"));
  if (text === undefined) return undefined;
  try {
    return JSON.parse(text.startsWith("\ufeff") ? text.slice(1) : text);
  } catch (cause) {
    throw new CruxError(text.trim() ? "it is not valid JSON, and may be half written" : "it is empty", { cause });
  }
}

/** Undefined unless it is a plain file: an agent can leave a pipe or a device among its logs, which would never end. */
function sizeOf(path: string): number | undefined {
  const file = statSync(path, { throwIfNoEntry: false });
  return file?.isFile() ? file.size : undefined;
}

/** For a file that only adds detail: its value if it is there and fits the schema. */
export function readIfValid<Schema extends v.GenericSchema>(
  path: string,
  schema: Schema,
): v.InferOutput<Schema> | undefined {
  try {
    return (sizeOf(path) ?? Infinity) > MAX_JSON_BYTES ? undefined : v.parse(schema, readJson(path));
  } catch {
    return undefined;
  }
}

/** A log's text, or nothing if it cannot be read. */
export function readLog(path: string): string {
  try {
    const size = sizeOf(path);
    if (!size) return "";
    if (size <= MAX_LOG_BYTES) return readFileSync(path, "utf8");
    const half = MAX_LOG_BYTES / 2;
    return `${readPart(path, 0, half)}\n[...]\n${readPart(path, size - half, half)}`;
  } catch {
    return "";
  }
}

function readPart(path: string, position: number, length: number): string {
  const [file, buffer] = [openSync(path, "r"), Buffer.alloc(length)];
  try {
    return buffer.toString("utf8", 0, readSync(file, buffer, 0, length, position));
  } finally {
    closeSync(file);
  }
}
