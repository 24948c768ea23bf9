import { words } from "../../collections.ts";
import { type ExpressionId, type Kind, type Role, TOP, UNKNOWN } from "../../facts/facts.ts";
import type { SyntaxNode } from "../../facts/syntax-node.ts";
import { type Extractor, type Handler, type Handlers, treeSitterExtractor, type Walker } from "../../facts/walker.ts";
import {
  bindTypeParameter,
  callWith,
  type Details,
  define,
  defineValue,
  enclosingType,
  identifier,
  inContainer,
  isAtContainerLevel,
  literal,
  memberName,
  type Parameter,
  receiver,
  scoped,
  takeParameters,
  transparent,
  walkWith,
} from "../declarations.ts";
import { dottedText, importName } from "./imports.ts";

const TYPES = ["user_type", "nullable_type", "function_type", "parenthesized_type", "non_nullable_type"];
/** These hand their lambda the receiver itself, and not one of its items. */
const SCOPE_FUNCTIONS = words("let also takeIf takeUnless use");
const KEEPS_RECEIVER = words("also apply takeIf takeUnless copy");

const typeIn = (node: SyntaxNode | undefined): SyntaxNode | undefined => node?.ofType(...TYPES).at(-1);

function detailsOf(node: SyntaxNode, kind: Kind, w: Walker): Details {
  const [modifiers] = node.ofType("modifiers");
  const text = modifiers?.text ?? "";
  w.visit(modifiers);
  const start = modifiers?.ofType("annotation").at(-1)?.end ?? node.start;
  return {
    kind,
    signature: node.source.slice(
      start,
      node.ofType("class_body", "enum_class_body", "function_body")[0]?.start ?? node.end,
    ),
    exported: !/\bprivate\b/.test(text) || undefined,
    isTest: /@\w*Test\b/.test(text) || undefined,
    implicit: /@|\b(override|operator)\b/.test(text) || node.child("name")?.text === "main" || undefined,
  };
}

function typeParameters(node: SyntaxNode, w: Walker): void {
  for (const [position, parameter] of (node.ofType("type_parameters")[0]?.children ?? []).entries()) {
    bindTypeParameter(w, parameter.ofType("identifier")[0]?.text ?? "", position, parameter.ofType(...TYPES));
  }
}

/** A parameter's modifiers and default stand beside it in the list, not inside it. */
function parametersOf(list: SyntaxNode | undefined, w: Walker): Parameter[] {
  const nodes = list?.children ?? [];
  return nodes.flatMap((node, index) => {
    if (node.type !== "parameter" && node.type !== "class_parameter") {
      w.visit(node);
      return [];
    }
    const isOptional = /^\s*=/.test(node.source.slice(typeIn(node)?.end, (typeIn(node)?.end ?? 0) + 8));
    const isVariadic = /\bvararg\b/.test(node.textBefore(typeIn(node))) || nodes[index - 1]?.text === "vararg";
    const type = w.typed(typeIn(node));
    if (isOptional && node.type === "class_parameter") w.visit(node.last);
    return {
      name: node.ofType("identifier")[0]?.text ?? "",
      type: isVariadic ? w.expression("builtin", "array", type) : type,
      isOptional,
      isVariadic,
    };
  });
}

function defineFunction(node: SyntaxNode, w: Walker): void {
  const name = node.child("name");
  if (!name) return;
  const isMember = isAtContainerLevel(w) && enclosingType(w) !== undefined;
  const id = define(w, name, node, detailsOf(node, isMember ? "method" : "function", w));
  w.within({ owner: id }, () => {
    typeParameters(node, w);
    takeParameters(w, parametersOf(node.ofType("function_value_parameters")[0], w));
    const declared = w.typed(node.ofType(...TYPES).find(({ start }) => start > name.start));
    const result = w.visit(node.ofType("function_body")[0]?.first);
    w.definition(id).value = declared || result;
  });
}

function functionDeclaration(node: SyntaxNode, w: Walker): void {
  const extended = node.ofType(...TYPES).find(({ start }) => start < (node.child("name")?.start ?? 0));
  if (!extended) {
    defineFunction(node, w);
    return;
  }
  const name = { text: /(\w+)\??(<|$)/.exec(extended.text)?.[1] ?? "", start: extended.start };
  const id = w.declare(name, node, {
    kind: "extension",
    signature: "",
    doc: undefined,
    value: w.visit(extended, "type"),
  });
  inContainer(w, id, () => defineFunction(node, w));
}

function defineConstructor(node: SyntaxNode, list: SyntaxNode | undefined, w: Walker): void {
  const type = w.owner;
  const id = define(w, { text: w.definition(type).name, start: node.start }, node, {
    kind: "constructor",
    signature: `constructor${list?.text ?? ""}`,
  });
  const parameters = w.within({ owner: id }, () => {
    const taken = parametersOf(list, w);
    takeParameters(w, taken);
    w.visitAll(node.children.filter((child) => child !== list));
    return taken;
  });
  for (const [position, parameter] of (list?.ofType("class_parameter") ?? []).entries()) {
    const [name, value] = [parameter.ofType("identifier")[0], parameters[position]?.type ?? UNKNOWN];
    if (name && /\bva[lr]\b/.test(parameter.textBefore(name)))
      defineValue(w, name, parameter, { kind: "field", exported: true }, () => value);
    else if (name) w.local(name.text, value);
  }
}

function typeBody(node: SyntaxNode, id: number, w: Walker): void {
  w.within({ owner: id }, () => {
    typeParameters(node, w);
    w.definition(id).bases = (node.ofType("delegation_specifiers")[0]?.children ?? []).map((base) => {
      const parts = TYPES.includes(base.first?.type ?? "") ? base.children : (base.first?.children ?? []);
      w.visitAll(parts.slice(1));
      return w.visit(parts[0], "type");
    });
    inContainer(w, id, () => {
      for (const primary of node.ofType("primary_constructor"))
        defineConstructor(primary, primary.ofType("class_parameters")[0], w);
      w.visitAll(node.ofType("class_body", "enum_class_body")[0]?.children);
    });
  });
}

const defineType: Handler = (node, w) => {
  const name = node.child("name");
  const head = node.textBefore(name);
  const kind = /\binterface\b/.test(head) ? "interface" : /\benum\b/.test(head) ? "enum" : "class";
  if (name) typeBody(node, define(w, name, node, detailsOf(node, kind, w)), w);
};

function property(node: SyntaxNode, w: Walker): void {
  const declarations = node.ofType("variable_declaration", "multi_variable_declaration");
  const [declaration] = declarations;
  const value = (): ExpressionId => {
    const [first = UNKNOWN] = w.visitAll(node.children.filter(({ start }) => start >= (declaration?.end ?? 0)));
    return w.typed(typeIn(declaration)) || first;
  };
  const name = declaration?.type === "variable_declaration" ? declaration.first : undefined;
  if (!name) {
    value();
    for (const part of declaration?.children ?? []) w.local(part.first?.text ?? "", w.typed(typeIn(part)));
  } else if (isAtContainerLevel(w)) {
    const { signature: _, ...details } = detailsOf(node, w.owner === TOP ? "variable" : "field", w);
    defineValue(w, name, node, details, value);
  } else w.local(name.text, value());
}

function userType(node: SyntaxNode, w: Walker, role: Role): ExpressionId {
  return node.children.reduce((type, part, index) => {
    if (part.type === "type_arguments") return w.expression("generic", type, ...w.visitAll(part.children, "type"));
    return index === 0 ? memberName(w, part, role === "call" ? role : "type") : w.member(type, part, "type");
  }, UNKNOWN);
}

function call(node: SyntaxNode, w: Walker): ExpressionId {
  // `f(a) { ... }` parses as a call of a call.
  const inner = node.first?.type === "call_expression" && node.last?.type === "annotated_lambda" ? node.first : node;
  const parts = inner === node ? node.children.slice(1) : [...inner.children.slice(1), ...node.children.slice(1)];
  w.visitAll(
    parts.filter(({ type }) => type === "type_arguments"),
    "type",
  );
  const args = parts.flatMap((part) =>
    part.type === "value_arguments" ? part.children : part.type === "annotated_lambda" ? part : [],
  );
  let subject = UNKNOWN;
  const member = inner.first?.type === "navigation_expression" ? inner.first.last : undefined;
  const callee = (): ExpressionId => {
    if (!member) return w.visit(inner.first, "call");
    subject = w.visit(inner.first?.first);
    return w.member(
      SCOPE_FUNCTIONS.has(member.text) ? w.expression("builtin", "list", subject) : subject,
      member,
      "call",
    );
  };
  const result = callWith(w, callee, args);
  return KEEPS_RECEIVER.has(member?.text ?? "") ? subject : result;
}

const handlers: Handlers = {
  identifier,
  class_declaration: defineType,
  object_declaration: defineType,
  function_declaration: functionDeclaration,
  property_declaration: property,
  user_type: userType,
  call_expression: call,
  block: scoped,
  nullable_type: transparent,
  type_projection: transparent,
  parenthesized_expression: transparent,
  unary_expression: transparent,
  getter: transparent,
  function_body: transparent,
  number_literal: literal("Int"),
  this_expression: (_, w) => receiver(w),
  super_expression: (_, w) => receiver(w, "super"),
  value_argument: (node, w) => w.visit(node.last),
  import: (node, w) => importName(node, node.first, node.children[1]?.text, w),
  secondary_constructor: (node, w) => defineConstructor(node, node.ofType("function_value_parameters")[0], w),
  // Its members are reached through the class, so they count as the class's.
  companion_object: (node, w) => void w.visitAll(node.ofType("class_body")[0]?.children),
  navigation_expression: (node, w, role) => w.member(w.visit(node.first), node.last, role),
  index_expression: (node, w) => w.derive("element", w.visitAll(node.children)[0] ?? UNKNOWN),
  as_expression: (node, w) => [w.visit(node.first), w.typed(node.last)][1],
  assignment: (node, w) => [w.visit(node.first, "write"), w.visit(node.last)][0],
  string_literal: (node, w) =>
    [w.visitAll(node.ofType("interpolation")), w.expression("builtin", "String")][1] as ExpressionId,

  package_header(node, w) {
    w.facts.summary.namespace = dottedText(node.first);
  },

  type_alias(node, w) {
    const name = node.child("type");
    if (name) defineValue(w, name, node, { kind: "type", exported: true }, () => w.visit(node.last, "type"));
  },

  enum_entry(node, w) {
    const [[name], type] = [node.ofType("identifier"), w.expression("definition", w.owner)];
    if (name) defineValue(w, name, node, { kind: "field", exported: true }, () => w.derive("instance", type));
    w.visitAll(node.ofType("value_arguments"));
  },

  object_literal(node, w) {
    const id = w.declare({ text: "object", start: node.start }, node, {
      kind: "class",
      signature: "object",
      implicit: true,
    });
    typeBody(node, id, w);
    return w.expression("self", id);
  },

  infix_expression(node, w) {
    const [left, name, ...args] = node.children;
    return callWith(w, () => w.member(w.visit(left), name, "call"), args);
  },

  for_statement: (node, w) =>
    w.within({}, () => {
      const [variable, source, ...body] = node.children;
      const item = w.derive("item", w.visit(source));
      w.local(variable?.first?.text ?? "", item);
      w.visitAll(body);
    }),

  catch_block: (node, w) =>
    w.within({}, () => {
      w.local(node.first?.text ?? "", w.typed(typeIn(node)));
      w.visit(node.last);
    }),

  lambda_literal: (node, w) =>
    w.within({}, () => {
      const [list] = node.ofType("lambda_parameters");
      const item = w.derive("item", w.receiverOfCall);
      if (!list) w.local("it", item);
      for (const parameter of list?.children ?? [])
        w.local(
          parameter.first?.text ?? "",
          w.typed(typeIn(parameter)) || (list?.children.length === 1 ? item : UNKNOWN),
        );
      w.visitAll(node.children.filter((child) => child !== list));
    }),
};

export const loadExtractor = (): Promise<Extractor> => treeSitterExtractor("kotlin", walkWith(handlers));
