import type { Kind } from "../facts/facts.ts";
import type { Changes } from "../store/indexer.ts";
import type { CodeSymbol, SourceFile } from "../store/source-file.ts";

export type Confidence = "certain" | "likely" | "possible";

/** What one site refers to. */
export interface Resolution {
  targets: ReadonlyMap<CodeSymbol, "certain" | "likely">;
  /** The targets that the code names, as against the overrides that a call may dispatch to. */
  named: readonly CodeSymbol[];
  /** Whether another symbol of the same name is a `possible` target. */
  mayBe?: ((symbol: CodeSymbol) => boolean) | undefined;
  /** Whether it comes from a SCIP index. */
  isPrecise?: boolean;
}

export const UNRESOLVED: Resolution = { targets: new Map(), named: [] };

/** A definition in an installed package, with the sites in the project that use it. */
export interface Dependency {
  name: string;
  kind: Kind;
  /** Absolute. */
  path: string;
  line: number;
  signature: string;
  doc?: string | undefined;
  uses: { file: SourceFile; name: string; position: number }[];
}

/** Links the facts of one family of languages. */
export interface Resolver {
  /** One resolution for each of the file's sites of that name, in order. */
  resolve(file: SourceFile, name: string): readonly Resolution[];
  /** All that a type derives from, or that a member overrides. */
  supers(symbol: CodeSymbol): readonly CodeSymbol[];
  /** All that derives from a type, or that overrides a member. */
  implementations(symbol: CodeSymbol): readonly CodeSymbol[];
  /** The symbol that a mere declaration, such as a C++ method's in its class, stands for. */
  canonical?(symbol: CodeSymbol): CodeSymbol;
  /** Looks for an imported name, bare or dotted, in the installed packages. */
  findDependencies(name: string): Promise<Dependency[]>;
  update(changes: Changes): void;
  close(): void;
}
