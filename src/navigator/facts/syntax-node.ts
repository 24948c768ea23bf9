import { type Node, type Parser, withTree } from "../../syntax/parser.ts";
import type { Extent } from "./builder.ts";

/** Extractors recurse, so a node deeper than this is moved up to an ancestor, where its names are still seen. */
const MAX_DEPTH = 300;
const NO_CHILDREN: SyntaxNode[] = [];

/** A named node of a tree-sitter tree, as a plain object. */
export class SyntaxNode {
  readonly type: string;
  readonly field: string | undefined;
  readonly start: number;
  readonly end: number;
  readonly source: string;
  children = NO_CHILDREN;

  constructor(type: string, field: string | undefined, start: number, end: number, source: string) {
    this.type = type;
    this.field = field;
    this.start = start;
    this.end = end;
    this.source = source;
  }

  get text(): string {
    return this.source.slice(this.start, this.end);
  }

  get first(): SyntaxNode | undefined {
    return this.children[0];
  }

  get last(): SyntaxNode | undefined {
    return this.children.at(-1);
  }

  child(field: string): SyntaxNode | undefined {
    for (const child of this.children) if (child.field === field) return child;
    return undefined;
  }

  all(field: string): SyntaxNode[] {
    return this.children.filter((child) => child.field === field);
  }

  ofType(...types: string[]): SyntaxNode[] {
    return this.children.filter((child) => types.includes(child.type));
  }

  /** The text from the start of this node up to one of its children. */
  textBefore(child: SyntaxNode | undefined): string {
    return this.source.slice(this.start, child?.start ?? this.end);
  }
}

export interface SyntaxTree {
  root: SyntaxNode;
  /** Each comment's start, by the offset at which it ends. */
  comments: Map<number, number>;
  hasErrors: boolean;
  reparse(extent: Extent, prefix: string, suffix: string): SyntaxNode;
}

export function parseTree(parser: Parser, source: string): SyntaxTree {
  const reparse: SyntaxTree["reparse"] = ({ start, end }, prefix, suffix) =>
    withTree(
      parser,
      prefix + source.slice(start, end) + suffix,
      (top) => copyTree(top, source, start - prefix.length).root,
    );
  return withTree(parser, source, (top) => ({ ...copyTree(top, source, 0), hasErrors: top.hasError, reparse }));
}

/**
 * Copies a tree out of WebAssembly in one pass, leaving out punctuation and comments. Every question put to a live
 * node crosses that boundary, and extractors ask many.
 */
function copyTree(top: Node, source: string, shift: number): Pick<SyntaxTree, "root" | "comments"> {
  const { language } = top.tree;
  const isNamed: boolean[] = [];
  const root = new SyntaxNode(top.type, undefined, 0, source.length, source);
  const comments = new Map<number, number>();
  const cursor = top.walk();
  const path = [{ node: root, depth: 0 }];

  const copyCurrent = (): (typeof path)[number] | undefined => {
    const typeId = cursor.nodeTypeId;
    isNamed[typeId] ??= cursor.nodeIsNamed;
    if (!isNamed[typeId]) return undefined;
    const type = language.types[typeId] ?? "ERROR";
    if (type.endsWith("comment")) return void comments.set(cursor.endIndex, cursor.startIndex);
    const isTooDeep = (path.at(-1)?.depth ?? 0) >= MAX_DEPTH;
    const parent = path.at(isTooDeep ? MAX_DEPTH / 2 : -1) ?? { node: root, depth: 0 };
    const field = isTooDeep ? undefined : (language.fields[cursor.currentFieldId] ?? undefined);
    const node = new SyntaxNode(type, field, cursor.startIndex + shift, cursor.endIndex + shift, source);
    if (parent.node.children === NO_CHILDREN) parent.node.children = [node];
    else parent.node.children.push(node);
    return type === "identifier" ? undefined : { node, depth: parent.depth + 1 };
  };

  for (let more = cursor.gotoFirstChild(); more; ) {
    const entered = copyCurrent();
    if (entered && cursor.gotoFirstChild()) path.push(entered);
    else while (more && !cursor.gotoNextSibling()) more = cursor.gotoParent() && path.pop()?.node !== root;
  }
  cursor.delete();
  return { root, comments };
}
