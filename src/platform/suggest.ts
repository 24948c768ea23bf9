import { distance } from "fastest-levenshtein";

/** ` Did you mean "x"?` for the known word nearest to a misspelt one, or nothing when none is near. */
export function didYouMean(word: string, known: Iterable<string>): string {
  let best: string | undefined;
  let fewestEdits = Math.max(2, Math.floor(word.length / 3)) + 1;
  for (const candidate of known) {
    const edits = distance(word.toLowerCase(), candidate.toLowerCase());
    if (edits < fewestEdits) [best, fewestEdits] = [candidate, edits];
  }
  return best === undefined ? "" : ` Did you mean "${best}"?`;
}
