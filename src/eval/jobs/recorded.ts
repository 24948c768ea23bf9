// Reading what other programs left in a job folder. Any file may be absent, cut short, huge or of another version.
import { closeSync, existsSync, fstatSync, openSync, readFileSync, readSync, statSync } from "node:fs";
import * as v from "valibot";
import { CruxError } from "../../platform/errors.ts";
import { byteSize } from "../../platform/format.ts";

const MAX_JSON_BYTES = 200e6;
/** Of a longer log, half of this is read from each end. */
const MAX_LOG_BYTES = 2e6;

/** A field that counts as absent when it is null or of another type. */
export const lenient = <Schema extends v.GenericSchema>(schema: Schema) =>
  v.fallback(v.optional(schema), () => undefined);

/** The file's value, or undefined if there is no such file. Throws when it cannot be read. */
export function readJson(path: string): unknown {
  const file = statSync(path, { throwIfNoEntry: false });
  if (!file) return undefined;
  // An agent can leave a pipe or a link to a device among its logs, and reading that would never end.
  if (!file.isFile()) throw new CruxError("it is not a file");
  if (file.size > MAX_JSON_BYTES) throw new CruxError(`it is larger than the limit of ${byteSize(MAX_JSON_BYTES)}`);
  const text = readFileSync(path, "utf8");
  try {
    return JSON.parse(text.startsWith("\ufeff") ? text.slice(1) : text);
  } catch (cause) {
    throw new CruxError(text.trim() ? "it is not valid JSON, and may be half written" : "it is empty", { cause });
  }
}

/** For a file that only adds detail: its value if it is there and fits the schema. */
export function readIfValid<Schema extends v.GenericSchema>(
  path: string,
  schema: Schema,
): v.InferOutput<Schema> | undefined {
  try {
    const data = readJson(path);
    return data === undefined ? undefined : v.parse(schema, data);
  } catch {
    return undefined;
  }
}

/** A log's text, or nothing if it cannot be read. */
export function readLog(path: string): string {
  let file: number | undefined;
  try {
    if (!existsSync(path) || !statSync(path).isFile()) return "";
    file = openSync(path, "r");
    const { size } = fstatSync(file);
    if (size <= MAX_LOG_BYTES) return readFileSync(file, "utf8");
    const half = MAX_LOG_BYTES / 2;
    return `${readPart(file, 0, half)}\n[...]\n${readPart(file, size - half, half)}`;
  } catch {
    return "";
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

function readPart(file: number, position: number, length: number): string {
  const buffer = Buffer.alloc(length);
  return buffer.toString("utf8", 0, readSync(file, buffer, 0, length, position));
}
