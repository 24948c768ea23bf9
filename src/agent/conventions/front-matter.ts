import { parse } from "yaml";

export function parseFrontMatter(source: string): Record<string, string> {
  return Object.fromEntries(entriesOf(source).map(([key, value]) => [key, String(value).trim()]));
}

function entriesOf(source: string): unknown[][] {
  try {
    return Object.entries(parse(source, { schema: "failsafe", logLevel: "error" }) ?? {});
  } catch {
    // People write `description: Use when: ...`, which is not YAML, and other agents accept it.
    return [...source.matchAll(/^([\w-]+):[ \t]*(.*)$/gm)].map(([, key, value]) => [key, value]);
  }
}
