// A block of ours inside a file of the user's, which can be taken out again without a trace.
import { UsageError } from "../../platform/errors.ts";

const BEGIN = "# --- crux begin ---";
const END = "# --- crux end ---";

export const lineEndingOf = (text: string): string => (text.includes("\r\n") ? "\r\n" : "\n");

function locate(text: string, file: string): { start: number; end: number } | undefined {
  const markers = [...text.matchAll(/^# --- crux (begin|end) ---[ \t]*(\r?\n|$)/gm)];
  const [begin, end] = markers;
  if (!begin) return undefined;
  if (markers.length === 2 && begin[1] === "begin" && end?.[1] === "end")
    return { start: begin.index, end: end.index + end[0].length };
  const line = text.slice(0, markers.at(-1)?.index).split("\n").length;
  throw new UsageError(
    `${file}:${line}: the crux markers are unpaired or repeated. Leave one "${BEGIN}" and one "${END}", or neither.`,
  );
}

export function withoutBlock(text: string, file: string): string {
  const block = locate(text, file);
  if (!block) return text;
  const [before, after] = [text.slice(0, block.start), text.slice(block.end)];
  // A block that ends the file with no line ending was added to a file that ended that way.
  return text[block.end - 1] === "\n" ? before + after : before.replace(/\r?\n$/, "");
}

/** Inserts a block at the start of a line, or at the end of the text. */
export function insertBlock(text: string, offset: number, body: string): string {
  const ending = lineEndingOf(text);
  const block = [BEGIN, ...body.split("\n"), END].join(ending);
  const [before, after] = [text.slice(0, offset), text.slice(offset)];
  return before === "" || before.endsWith("\n") ? before + block + ending + after : before + ending + block;
}

/** Adds the block, or rewrites it where it stands. */
export function withBlock(text: string, body: string, file: string): string {
  const rest = withoutBlock(text, file);
  return insertBlock(rest, Math.min(locate(text, file)?.start ?? rest.length, rest.length), body);
}
