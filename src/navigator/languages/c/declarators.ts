import { type DefinitionId, type ExpressionId, type Kind, UNKNOWN } from "../../facts/facts.ts";
import type { SyntaxNode } from "../../facts/syntax-node.ts";
import type { Handler, Handlers, Walker } from "../../facts/walker.ts";
import {
  callWith,
  containerType,
  define,
  defineValue,
  enclosingType,
  inContainer,
  isAtContainerLevel,
  type Parameter,
  takeParameters,
} from "../declarations.ts";

interface Declared {
  name: SyntaxNode | undefined;
  type: ExpressionId;
  /** Set for a function, and not for a pointer to one. */
  signature?: SyntaxNode | undefined;
  value?: SyntaxNode | undefined;
}

/** Unwraps a declarator from the outside in. Pointers and references make no difference to which members there are. */
function read(node: SyntaxNode | undefined, declared: Omit<Declared, "name">, w: Walker): Declared {
  if (!node?.type.endsWith("declarator")) return { ...declared, name: node };
  const inner =
    node.child("declarator") ?? (/^(reference|parenthesized|attributed)/.test(node.type) ? node.first : undefined);
  if (node.type === "init_declarator") return read(inner, { ...declared, value: node.child("value") }, w);
  if (node.type.includes("array")) {
    w.visit(node.child("size"));
    return read(inner, { ...declared, type: containerType(w, "array", declared.type) }, w);
  }
  if (!node.type.includes("function")) return read(inner, declared, w);
  if (inner?.type.includes("parenthesized") && inner.first?.type.includes("pointer")) {
    parametersOf(node, w);
    return read(inner, { ...declared, type: w.expression("builtin", "func", w.derive("instance", declared.type)) }, w);
  }
  return read(inner, { ...declared, signature: node }, w);
}

export function parametersOf(signature: SyntaxNode | undefined, w: Walker): Parameter[] {
  const list = signature?.child("parameters");
  const parameters = (list?.text === "(void)" ? [] : (list?.children ?? [])).map((node): Parameter => {
    const { name, type } = read(node.child("declarator"), { type: w.visit(node.child("type"), "type") }, w);
    w.visit(node.child("default_value"));
    const [isOptional, isVariadic] = [node.type.startsWith("optional"), node.type.startsWith("variadic")];
    return { name: name?.text ?? "", type: w.derive("instance", type), isOptional, isVariadic };
  });
  const hasEllipsis = /\.\.\.\s*\)$/.test(list?.text ?? "") && !parameters.at(-1)?.isVariadic;
  return hasEllipsis ? [...parameters, { name: "", type: UNKNOWN, isVariadic: true }] : parameters;
}

const isStatic = (node: SyntaxNode): boolean =>
  node.ofType("storage_class_specifier").some(({ text }) => text === "static");

function kindOfFunction(name: string, w: Walker): Kind {
  const holder = isAtContainerLevel(w) ? enclosingType(w) : undefined;
  if (holder === undefined) return "function";
  return w.definition(holder).name === name ? "constructor" : "method";
}

function defineFunction(node: SyntaxNode, { name, type, signature }: Declared, w: Walker): void {
  if (!name) return;

  const [written, body] = [name.type === "template_function" ? (name.first ?? name) : name, node.child("body")];
  const kind = kindOfFunction(written.text, w);
  const id = define(w, written, node, {
    kind,
    value: w.derive("instance", type),
    isStub: body ? undefined : true,
    exported: kind !== "function" || !isStatic(node) || undefined,
    implicit: /^(main$|~|operator\b)/.test(written.text) || undefined,
  });
  // A declaration is shown among the references to the definition.
  if (!body) w.use(written, "import", w.expression("definition", id));
  w.within({ owner: id }, () => {
    takeParameters(w, parametersOf(signature, w));
    for (const initialiser of node.ofType("field_initializer_list").flatMap(({ children }) => children)) {
      const member = initialiser.first;
      if (member)
        callWith(
          w,
          () =>
            w.use(
              member,
              /^\p{Lu}/u.test(member.text) ? "call" : "write",
              w.expression("name", member.text, w.scope.container),
            ),
          initialiser.last?.children ?? [],
        );
    }
    w.visit(body);
  });
}

/** A function named `A::B::f` is a member of an extension of `A::B`. */
function defineQualified(node: SyntaxNode, declared: Declared, w: Walker): void {
  let [name, holder, value]: [SyntaxNode | undefined, SyntaxNode | undefined, ExpressionId] = [
    declared.name,
    undefined,
    UNKNOWN,
  ];
  for (; name?.type === "qualified_identifier"; name = name.child("name")) {
    const scope = name.child("scope");
    const part = scope?.type === "template_type" ? scope.first : scope;
    if (part) [holder, value] = [part, holder ? w.member(value, part, "type") : w.name(part, "type")];
  }
  if (!holder) {
    defineFunction(node, { ...declared, name }, w);
    return;
  }
  const id: DefinitionId = w.declare(holder, node, { kind: "extension", signature: "", doc: undefined, value });
  inContainer(w, id, () => defineFunction(node, { ...declared, name }, w));
}

function initialise({ type, value }: Declared, typeNode: SyntaxNode | undefined, w: Walker): ExpressionId {
  const isConstruction =
    value?.type === "argument_list" || (value?.type === "initializer_list" && typeNode?.type !== "struct_specifier");
  const site = w.lastSite?.target === type && w.lastSite.role === "type" ? w.lastSite : undefined;
  if (!isConstruction || !site || value.ofType("initializer_pair").length) {
    const outer = w.receiverOfCall;
    w.receiverOfCall = w.derive("instance", type);
    const given = w.visit(value);
    w.receiverOfCall = outer;
    return w.derive("instance", type) || given;
  }
  site.role = "call";
  callWith(w, () => type, value.children);
  return w.derive("instance", type);
}

function defineVariable(node: SyntaxNode, name: SyntaxNode, declared: Declared, w: Walker): void {
  if (name.type === "qualified_identifier") {
    w.visit(name, "write");
    w.visit(declared.value);
    return;
  }
  const kind = enclosingType(w) === undefined ? "variable" : "field";
  const details = {
    kind,
    isStub: /^extern\b/.test(node.text) || undefined,
    exported: !isStatic(node) || undefined,
  } as const;
  defineValue(w, name, node, details, () => initialise(declared, node.child("type"), w));
}

const declaration: Handler = (node, w) => {
  const typeNode = node.child("type");
  const type = w.visit(typeNode, "type");
  for (const declarator of node.all("declarator")) {
    const declared = read(declarator, { type, value: node.child("default_value") ?? node.child("value") }, w);
    const { name, signature } = declared;
    if (!name) continue;
    if (!isAtContainerLevel(w) && !node.child("body"))
      w.local(name.text, signature ? vexing(declared, w) : initialise(declared, typeNode, w));
    else if (signature) defineQualified(node, declared, w);
    else defineVariable(node, name, declared, w);
  }
};

/** In a function, `Lock guard(mutex)` parses as a prototype and is nearly always a construction. */
function vexing({ type, signature, name }: Declared, w: Walker): ExpressionId {
  const site = w.lastSite?.target === type ? w.lastSite : undefined;
  const args = signature?.child("parameters");
  if (!site || !args?.children.length) return w.expression("name", name?.text ?? "", w.scope.container);
  const call = w.reparse(args, "int x = f", ";").first?.child("declarator")?.child("value");
  site.role = "call";
  callWith(w, () => type, call?.child("arguments")?.children ?? []);
  return w.derive("instance", type);
}

function defineAliases(node: SyntaxNode, w: Walker): void {
  const [typeNode, declarators] = [node.child("type"), node.all("declarator")];
  const [first] = declarators;
  // In `typedef struct { ... } Name`, the struct is that name.
  const namesIt =
    typeNode?.child("body") &&
    first?.type === "type_identifier" &&
    (typeNode.child("name") ?? first).text === first.text;
  const type =
    typeNode && namesIt ? defineRecord(typeNode, w, typeNode.child("name") ?? first) : w.visit(typeNode, "type");
  for (const declarator of declarators.slice(namesIt ? 1 : 0)) {
    const { name, type: value } = read(declarator, { type }, w);
    const isOwnTag = typeNode?.child("name")?.text === name?.text;
    if (name && !isOwnTag) defineValue(w, name, node, { kind: "type", exported: true }, () => value);
  }
}

function defineRecord(node: SyntaxNode, w: Walker, given = node.child("name")): ExpressionId {
  const body = node.child("body");
  if (!body) return w.visit(given, "type");
  const isEnum = node.type === "enum_specifier";
  const isUnscoped = isEnum && !/^enum\s+(class|struct)\b/.test(node.text);
  if (!given) {
    w.visitAll(body.children);
    return UNKNOWN;
  }
  if (given.type === "qualified_identifier") return defineNested(node, given, w);
  const id = define(w, given.type === "template_type" ? (given.first ?? given) : given, node, {
    kind: isEnum ? "enum" : "class",
    exported: true,
  });
  const bases = node
    .ofType("base_class_clause")
    .flatMap(({ children }) => children.filter(({ type }) => type !== "access_specifier"));
  if (bases.length) w.definition(id).bases = w.visitAll(bases, "type");
  if (isUnscoped) w.visitAll(body.children);
  else inContainer(w, id, () => w.visitAll(body.children));
  return w.expression("definition", id);
}

/** `class Outer::Inner { ... }`. */
function defineNested(node: SyntaxNode, name: SyntaxNode, w: Walker): ExpressionId {
  const outer = name.child("scope");
  if (!outer) return UNKNOWN;
  const id = w.declare(outer, node, {
    kind: "extension",
    signature: "",
    doc: undefined,
    value: w.visit(outer, "type"),
  });
  inContainer(w, id, () => defineRecord(node, w, name.child("name")));
  return UNKNOWN;
}

const record: Handler = (node, w) => defineRecord(node, w);

export const declarationHandlers: Handlers = {
  declaration,
  field_declaration: declaration,
  function_definition: declaration,
  type_definition: defineAliases,
  struct_specifier: record,
  class_specifier: record,
  union_specifier: record,
  enum_specifier: record,

  type_descriptor: (node, w) => read(node.child("declarator"), { type: w.visit(node.child("type"), "type") }, w).type,

  for_range_loop: (node, w) =>
    w.within({}, () => {
      const { name, type } = read(node.child("declarator"), { type: w.visit(node.child("type"), "type") }, w);
      const item = w.derive("item", w.visit(node.child("right")));
      if (name) w.local(name.text, w.derive("instance", type) || item);
      w.visit(node.child("body"));
    }),

  enumerator(node, w) {
    if (node.first)
      defineValue(w, node.first, node, { kind: "variable", exported: true }, () => w.visit(node.child("value")));
  },

  alias_declaration(node, w) {
    if (node.first)
      defineValue(w, node.first, node, { kind: "type", exported: true }, () => w.visit(node.last, "type"));
  },
};
