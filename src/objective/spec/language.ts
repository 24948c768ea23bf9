import { extname } from "node:path";
import type { Grammar } from "../../syntax/parser.ts";

/** TypeScript counts as JavaScript: the two share their cases, runners and rules. */
export type Language = "python" | "javascript";

const GRAMMARS: Record<string, Grammar> = {
  ".py": "python",
  ".js": "javascript",
  ".mjs": "javascript",
  ".cjs": "javascript",
  ".jsx": "javascript",
  ".ts": "typescript",
  ".mts": "typescript",
  ".cts": "typescript",
  ".tsx": "tsx",
};

export const SOURCE_EXTENSIONS = Object.keys(GRAMMARS);

export const isSourceFile = (path: string): boolean => extname(path) in GRAMMARS;
export const grammarOf = (path: string): Grammar => GRAMMARS[extname(path)] ?? "python";
export const languageOf = (path: string): Language => (grammarOf(path) === "python" ? "python" : "javascript");
export const isTypeScript = (path: string): boolean => ["typescript", "tsx"].includes(grammarOf(path));

/** A YAML or JSON value as source text. */
export function literal(value: unknown, language: Language): string {
  const isPython = language === "python";
  if (value === null || value === undefined) return isPython ? "None" : "null";
  if (typeof value === "boolean" && isPython) return value ? "True" : "False";
  if (typeof value === "number" && !Number.isFinite(value)) return isPython ? `float("${value}")` : String(value);
  if (Array.isArray(value)) return `[${value.map((item) => literal(item, language)).join(", ")}]`;
  if (typeof value !== "object") return JSON.stringify(value);
  const entries = Object.entries(value).map(([key, item]) => `${JSON.stringify(key)}: ${literal(item, language)}`);
  return `{${entries.join(", ")}}`;
}
