// The languages that the navigator reads. Nothing here loads a grammar or a resolver until a file needs it.
import type { Extractor } from "../facts/walker.ts";
import type { Resolver } from "../link/resolver.ts";
import type { Rules } from "../link/rules.ts";
import type { Project } from "../store/project.ts";

/** Languages whose code can refer to each other's, and so share a resolver. */
export interface Family {
  name: string;
  /** What its answers rest on when no SCIP index is at hand. */
  tier: "tree-sitter" | "compiler";
  loadResolver(project: Project): Promise<Resolver>;
}

export interface Language {
  name: string;
  extensions: readonly string[];
  family: Family;
  load(): Promise<{ loadExtractor(): Promise<Extractor> }>;
}

function linked(name: string, loadRules: () => Promise<{ rules: Rules }>): Family {
  return {
    name,
    tier: "tree-sitter",
    async loadResolver(project) {
      const [{ Linker }, { rules }] = await Promise.all([import("../link/linker.ts"), loadRules()]);
      return new Linker(project, this, rules);
    },
  };
}

const python = linked("python", () => import("./python/rules.ts"));
const ecmascript: Family = {
  name: "typescript",
  tier: "compiler",
  async loadResolver(project) {
    const { CompilerResolver } = await import("./typescript/resolver.ts");
    return new CompilerResolver(project, this);
  },
};

export const LANGUAGES: readonly Language[] = [
  { name: "python", extensions: ["py", "pyi", "pyw"], family: python, load: () => import("./python/extract.ts") },
  {
    name: "typescript",
    extensions: ["ts", "tsx", "mts", "cts"],
    family: ecmascript,
    load: () => import("./typescript/extract.ts"),
  },
  {
    name: "javascript",
    extensions: ["js", "jsx", "mjs", "cjs"],
    family: ecmascript,
    load: () => import("./typescript/extract.ts"),
  },
];

const BY_EXTENSION = new Map(LANGUAGES.flatMap((language) => language.extensions.map((ending) => [ending, language])));

export function extensionOf(path: string): string {
  const dot = path.lastIndexOf(".");
  return dot > path.lastIndexOf("/") ? path.slice(dot + 1) : "";
}

export const languageOf = (path: string): Language | undefined => BY_EXTENSION.get(extensionOf(path));
