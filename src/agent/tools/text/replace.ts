import { edits as wording } from "../wording.ts";
import { appearances } from "./encoding.ts";
import { nearestRegion } from "./nearest.ts";

const MAX_LISTED_MATCHES = 10;
const MAX_LISTED_LINE_LENGTH = 200;

export interface Edit {
  oldText: string;
  newText: string;
}

/** Offsets are into the text with `\n` line endings. */
interface Replacement {
  number: number;
  start: number;
  end: number;
  text: string;
}

const withLineFeeds = (text: string): string => text.replaceAll("\r\n", "\n");

/** Applies every edit, each matched against the original text, or says what is wrong with each that cannot be. */
export function applyEdits(original: string, edits: readonly Edit[]): { text: string } | { faults: string[] } {
  const views = appearances(withLineFeeds(original));
  const located = edits.map((edit, index) => locate(views, edit, index + 1));
  const replacements = located.filter((one) => typeof one !== "string").sort((a, b) => a.start - b.start);
  const overlaps = replacements.flatMap((one, index) => {
    const previous = replacements[index - 1];
    return previous && previous.end > one.start ? wording.overlap(previous.number, one.number) : [];
  });
  const faults = [...located.filter((one) => typeof one === "string"), ...overlaps];
  if (faults.length) return { faults };

  const offsetInOriginal = offsetMapper(original);
  let [text, copiedUpTo] = ["", 0];
  for (const replacement of replacements.map((one) => narrowed(views, one))) {
    const start = offsetInOriginal(replacement.start);
    text += original.slice(copiedUpTo, start) + replacement.text.replaceAll("\n", lineEndingAt(original, start));
    copiedUpTo = offsetInOriginal(replacement.end);
  }
  text += original.slice(copiedUpTo);
  return text === original ? { faults: [wording.noChange] } : { text };
}

function locate(views: readonly [string, string], edit: Edit, number: number): Replacement | string {
  const wanted = withLineFeeds(edit.oldText).replace(/^\ufeff/, "");
  if (!wanted) return wording.empty(number);
  const view = views.find((one) => one.includes(wanted));
  if (view === undefined) return wording.missing(number, nearestRegion(views[0], wanted));

  const starts: number[] = [];
  for (let at = view.indexOf(wanted); at >= 0; at = view.indexOf(wanted, at + 1)) starts.push(at);
  const [start = 0] = starts;
  if (starts.length > 1) {
    return wording.ambiguous(
      number,
      starts.length,
      starts.slice(0, MAX_LISTED_MATCHES).map((at) => lineAt(view, at)),
    );
  }
  return { number, start, end: start + wanted.length, text: withLineFeeds(edit.newText).replace(/^\ufeff/, "") };
}

function lineAt(text: string, offset: number): { line: number; text: string } {
  const before = text.slice(0, offset).split("\n");
  const rest = text.slice(offset, offset + MAX_LISTED_LINE_LENGTH).split("\n")[0];
  return { line: before.length, text: `${before.at(-1)?.slice(-MAX_LISTED_LINE_LENGTH)}${rest}` };
}

/** Leaves alone what the new text merely repeats, so that odd bytes and line endings in that context survive. */
function narrowed(views: readonly string[], { number, start, end, text }: Replacement): Replacement {
  const repeats = (at: number, index: number): boolean => views.some((view) => view[at] === text[index]);
  const most = Math.min(end - start, text.length);
  let [head, tail] = [0, 0];
  while (head < most && repeats(start + head, head)) head += 1;
  while (head + tail < most && repeats(end - 1 - tail, text.length - 1 - tail)) tail += 1;
  return { number, start: start + head, end: end - tail, text: text.slice(head, text.length - tail) };
}

/** Converts offsets in the `\n` form to offsets in the original. They must be asked for in ascending order. */
function offsetMapper(original: string): (offset: number) => number {
  let skipped = 0;
  let next = original.indexOf("\r\n");
  return (offset) => {
    for (; next >= 0 && next < offset + skipped; next = original.indexOf("\r\n", next + 2)) skipped += 1;
    return offset + skipped;
  };
}

/** The ending of the line at this offset, or of the line before if it is the last. */
function lineEndingAt(text: string, offset: number): string {
  const after = text.indexOf("\n", offset);
  return text[(after < 0 ? text.lastIndexOf("\n") : after) - 1] === "\r" ? "\r\n" : "\n";
}
