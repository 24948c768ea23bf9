const TIME_LIMIT_MS = 300;
const MAX_LENGTH = 100_000;

/** The hunks of a unified diff, for people to read. Undefined when the change is too large to be worth showing. */
export async function unifiedDiff(before: string, after: string): Promise<string | undefined> {
  const { structuredPatch } = await import("diff");
  const patch = structuredPatch("", "", before, after, "", "", {
    context: 3,
    timeout: TIME_LIMIT_MS,
    stripTrailingCr: true,
  });
  const text = patch?.hunks
    .flatMap((hunk) => [`@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`, ...hunk.lines])
    .join("\n");
  return text && text.length <= MAX_LENGTH ? text : undefined;
}
