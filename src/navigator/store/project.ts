import { readFileSync } from "node:fs";
import { join } from "node:path";
import { decodeText } from "../../platform/files.ts";
import { append, cached, compareText } from "../collections.ts";
import type { CodeSymbol, SourceFile } from "./source-file.ts";
import type { Skipped } from "./source-tree.ts";

/** Searching each file's names is cheaper than inverting them all, until this many names have been searched for. */
const SCANS_BEFORE_INDEXING = 24;

const byPath = (a: SourceFile, b: SourceFile): number => compareText(a.path, b.path);

class NameIndex {
  readonly files = new Map<string, SourceFile[]>();
  readonly #namesOf: (file: SourceFile) => string[];

  constructor(files: Iterable<SourceFile>, namesOf: (file: SourceFile) => string[]) {
    this.#namesOf = namesOf;
    for (const file of files) this.add(file);
  }

  add(file: SourceFile): void {
    for (const name of this.#namesOf(file)) append(this.files, name, file);
  }

  remove(file: SourceFile): void {
    for (const name of this.#namesOf(file)) {
      const rest = this.files.get(name)?.filter((other) => other !== file) ?? [];
      if (rest.length) this.files.set(name, rest);
      else this.files.delete(name);
    }
  }
}

/** The facts of every file as they are now, by path and by name. Lists come in path order, whatever was edited last. */
export class Project {
  readonly root: string;
  readonly files = new Map<string, SourceFile>();
  manifests: readonly string[] = [];
  skipped: readonly Skipped[] = [];
  hasPreciseIndex = false;
  #defined: NameIndex | undefined;
  #mentioned: NameIndex | undefined;
  #scans = 0;
  readonly #symbols = new Map<string, readonly CodeSymbol[]>();

  constructor(root: string) {
    this.root = root;
  }

  replace(path: string, file: SourceFile | undefined): void {
    const old = this.files.get(path);
    for (const index of [this.#defined, this.#mentioned]) {
      if (old) index?.remove(old);
      if (file) index?.add(file);
    }
    if (file) this.files.set(path, file);
    else this.files.delete(path);
    if (this.#symbols.size) this.#symbols.clear();
  }

  sortedFiles(): SourceFile[] {
    return [...this.files.values()].sort(byPath);
  }

  definedNames(): Iterable<string> {
    return this.#definitions().files.keys();
  }

  symbolsNamed(name: string): readonly CodeSymbol[] {
    return cached(this.#symbols, name, () => {
      const files = this.#definitions().files.get(name) ?? [];
      return files.sort(byPath).flatMap((file) => file.symbolsNamed(name));
    });
  }

  filesMentioning(name: string): readonly SourceFile[] {
    if (++this.#scans <= SCANS_BEFORE_INDEXING) {
      return [...this.files.values()].filter(({ facts }) => facts.mentions(name)).sort(byPath);
    }
    this.#mentioned ??= new NameIndex(this.files.values(), ({ facts }) => facts.mentionedNames());
    return this.#mentioned.files.get(name)?.sort(byPath) ?? [];
  }

  /** A file's text as it is on disk, or nothing if it has just gone. */
  read(path: string): string {
    try {
      return decodeText(readFileSync(join(this.root, path)));
    } catch {
      return "";
    }
  }

  #definitions(): NameIndex {
    this.#defined ??= new NameIndex(this.files.values(), ({ facts }) => facts.definedNames());
    return this.#defined;
  }
}
