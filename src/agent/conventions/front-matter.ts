import { parseDocument } from "yaml";

export function parseFrontMatter(source: string): Record<string, string> {
  const document = parseDocument(source, { schema: "failsafe" });
  // People write `description: Use when: ...`, which is not YAML, and other agents accept it.
  const entries = document.errors.length
    ? [...source.matchAll(/^([\w-]+):[ \t]*(.*)$/gm)].map(([, key, value]) => [key, value])
    : Object.entries(document.toJS() ?? {});
  return Object.fromEntries(entries.map(([key, value]) => [key, String(value).trim()]));
}
