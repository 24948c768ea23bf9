import * as v from "valibot";
import { UsageError } from "./errors.ts";
import { ifExists, readText, writeAtomically } from "./files.ts";

/** Reads a JSON file that Crux wrote. One that is damaged, or from a later release, is refused and left as it is. */
export function readStored<Schema extends v.GenericSchema>(
  path: string,
  schema: Schema,
): v.InferOutput<Schema> | undefined {
  const text = ifExists(() => readText(path));
  if (text === undefined) return undefined;
  const result = v.safeParse(v.pipe(v.string(), v.parseJson(), schema), text);
  if (result.success) return result.output;
  const [issue] = result.issues;
  const isLater = v.getDotPath(issue) === "version" && typeof issue.input === "number";
  throw new UsageError(
    isLater ? `${path} is from a later Crux. Upgrade Crux.` : `${path} is damaged. Mend or remove it.`,
  );
}

/** Writes a versioned JSON file that only its owner can read. */
export function writeStored<Content extends { version: number }>(path: string, content: Content): void {
  writeAtomically(path, `${JSON.stringify(content, null, 2)}\n`, { mode: 0o600 });
}
