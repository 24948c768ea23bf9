// What the index holds, and what it leaves out.
import { columns, count, grouped } from "../../platform/format.ts";
import { compareText, groupBy } from "../collections.ts";
import type { CodeGraph } from "../query/code-graph.ts";
import type { SourceFile } from "../store/source-file.ts";

const MAX_EXAMPLES = 5;

const total = (files: readonly SourceFile[], amountOf: (file: SourceFile) => number): number =>
  files.reduce((sum, file) => sum + amountOf(file), 0);

export function statusOf({ project }: CodeGraph) {
  const all = project.sortedFiles();
  const files = all.filter(({ facts }) => !facts.summary.skipped);
  const languages = [...groupBy(files, ({ language }) => language)].map(([language, ofLanguage]) => ({
    name: language.name,
    files: ofLanguage.length,
    tier: language.family.tier,
  }));
  const unread = all.flatMap(({ path, facts: { summary } }) =>
    summary.skipped ? { path, reason: summary.skipped } : [],
  );
  return {
    root: project.root,
    documents: files.length,
    symbols: total(files, ({ facts }) => facts.definitionCount),
    occurrences: total(files, ({ facts }) => facts.summary.siteCount),
    bytes: total(files, ({ facts }) => facts.bytes.length),
    languages: languages.sort((a, b) => b.files - a.files || compareText(a.name, b.name)),
    skipped: [...project.skipped, ...unread],
    syntaxErrors: files.filter(({ facts }) => facts.summary.hasSyntaxErrors).map(({ path }) => path),
  };
}

export type Status = ReturnType<typeof statusOf>;

function examples(paths: readonly string[]): string {
  return (
    paths.slice(0, MAX_EXAMPLES).join(", ") +
    (paths.length > MAX_EXAMPLES ? `, … +${grouped(paths.length - MAX_EXAMPLES)} more` : "")
  );
}

export function indexText({
  documents,
  symbols,
  occurrences,
  bytes,
  languages,
  skipped,
  syntaxErrors,
}: Status): string {
  const [main, ...others] = languages.map(({ name }) => name);
  return [
    `documents ${documents} | symbols ${symbols} | occurrences ${occurrences} | size ${bytes} B | language ${main ?? "none"}`,
    ...(others.length ? [`other languages: ${others.join(", ")}`] : []),
    ...[...groupBy(skipped, ({ reason }) => reason)].map(
      ([reason, some]) => `skipped, ${reason}: ${examples(some.map(({ path }) => path))}`,
    ),
    ...(syntaxErrors.length ? [`partly read, for syntax errors: ${examples(syntaxErrors)}`] : []),
  ].join("\n");
}

export function checkText(status: Status, cache: string): string {
  const rows = status.languages.map(({ name, files, tier }) => [name, count(files, "file"), tier]);
  return [indexText(status), columns(rows), `cache: ${cache}`].filter(Boolean).join("\n\n");
}
