import { type DefinitionId, type ExpressionId, type Kind, UNKNOWN } from "../../facts/facts.ts";
import type { SyntaxNode } from "../../facts/syntax-node.ts";
import { type Extractor, type Handler, type Handlers, treeSitterExtractor, type Walker } from "../../facts/walker.ts";
import {
  bindTypeParameter,
  callWith,
  conditional,
  containerType,
  type Details,
  define,
  defineValue,
  enclosingType,
  identifier,
  ignored,
  inContainer,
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

function detailsOf(node: SyntaxNode, kind: Kind, w: Walker): Details {
  const modifiers = node.first?.type === "modifiers" ? node.first : undefined;
  const text = modifiers?.text ?? "";
  w.visit(modifiers);
  const head = node.source.slice(modifiers?.last?.end ?? node.start, node.child("body")?.start ?? node.end);
  return {
    kind,
    signature: head.replace(/[\s;]+$/, ""),
    exported: !/\bprivate\b/.test(text) || undefined,
    isStatic: /\bstatic\b/.test(text) || undefined,
    isTest: /@\w*Test\b/.test(text) || undefined,
    implicit: /@(?!Deprecated|SuppressWarnings)/.test(text) || node.child("name")?.text === "main" || undefined,
  };
}

function typeParameters(node: SyntaxNode, w: Walker): void {
  for (const [position, parameter] of (node.child("type_parameters")?.children ?? []).entries()) {
    bindTypeParameter(
      w,
      parameter.ofType("type_identifier")[0]?.text ?? "",
      position,
      parameter.ofType("type_bound")[0]?.children ?? [],
    );
  }
}

/** The value of a declared variable, whose name may carry brackets of its own. */
function declaredValue(type: ExpressionId, declarator: SyntaxNode, w: Walker): ExpressionId {
  return w.derive("instance", declarator.child("dimensions") ? containerType(w, "array", type) : type);
}

function parametersOf(list: SyntaxNode | undefined, w: Walker): Parameter[] {
  return (list?.ofType("formal_parameter", "spread_parameter") ?? []).map((node) => {
    w.visitAll(node.ofType("modifiers"));
    if (node.type === "formal_parameter") {
      return {
        name: node.child("name")?.text ?? "",
        type: declaredValue(w.visit(node.child("type"), "type"), node, w),
      };
    }
    const element = w.visit(
      node.children.find(({ type }) => type !== "modifiers"),
      "type",
    );
    return {
      name: node.last?.text ?? "",
      type: w.derive("instance", containerType(w, "array", element)),
      isVariadic: true,
    };
  });
}

function defineMethod(kind: "method" | "constructor"): Handler {
  return (node, w) => {
    const name = node.child("name");
    if (!name) return;
    const id = define(w, name, node, detailsOf(node, kind, w));
    w.within({ owner: id }, () => {
      typeParameters(node, w);
      if (node.child("parameters")) takeParameters(w, parametersOf(node.child("parameters"), w));
      w.definition(id).value = w.typed(node.child("type"));
      w.visitAll(node.ofType("throws"), "type");
      w.visit(node.child("body"));
    });
  };
}

/** A record's component is both an accessor and a field. */
function defineComponent(component: SyntaxNode, w: Walker): void {
  const [name, value] = [component.child("name"), w.typed(component.child("type"))];
  if (!name) return;
  define(w, name, component, {
    kind: "method",
    value,
    exported: true,
    parameters: { names: [], required: 0, most: 0 },
  });
  w.bind(w.owner, name.text, value);
}

function defineType(kind: Kind): Handler {
  return (node, w) => {
    const name = node.child("name");
    if (!name) return;
    const id = define(w, name, node, detailsOf(node, kind, w));
    const listed = node
      .ofType("superclass", "super_interfaces", "extends_interfaces")
      .flatMap(({ first }) => (first?.type === "type_list" ? first.children : (first ?? [])));
    w.within({ owner: id }, () => {
      typeParameters(node, w);
      w.definition(id).bases = [
        ...w.visitAll(listed, "type"),
        ...(kind === "enum" ? [w.expression("builtin", "Enum")] : []),
      ];
      inContainer(w, id, () => {
        for (const component of node.child("parameters")?.children ?? []) defineComponent(component, w);
        w.visitAll(node.child("body")?.children);
      });
    });
  };
}

function defineAnonymous(body: SyntaxNode | undefined, baseName: string, base: ExpressionId, w: Walker): void {
  if (!body) return;
  const name = { text: `new ${baseName}`, start: body.start };
  const id = w.declare(name, body, { kind: "class", signature: name.text, bases: [base], implicit: true });
  inContainer(w, id, () => w.visitAll(body.children));
}

const fields: Handler = (node, w) => {
  const [{ signature: _, ...details }, type] = [detailsOf(node, "field", w), w.visit(node.child("type"), "type")];
  for (const declarator of node.all("declarator")) {
    defineValue(w, declarator.first ?? declarator, node, details, () => {
      w.visit(declarator.child("value"));
      return declaredValue(type, declarator, w);
    });
  }
};

/** Declares a variable from a node with a name and a value, where `var` takes the type of that value. */
function declareLocal(node: SyntaxNode, type: SyntaxNode | undefined, value: ExpressionId, w: Walker): void {
  const declared = type && type.text !== "var" ? declaredValue(w.visit(type, "type"), node, w) : value;
  w.local(node.child("name")?.text ?? "", declared);
}

/** `this(...)` and `super(...)` call a constructor without naming it. */
function chainedConstructor(node: SyntaxNode, w: Walker): void {
  const own: DefinitionId | undefined = enclosingType(w);
  const keyword = node.child("constructor");
  const args = node.child("arguments")?.children ?? [];
  const target =
    own === undefined
      ? undefined
      : keyword?.type === "this"
        ? w.expression("definition", own)
        : w.definition(own).bases?.[0];
  const nameOf = (id: ExpressionId): string | undefined => {
    const expression = w.facts.expressions[id];
    if (expression?.[0] === "generic") return nameOf(expression[1]);
    if (expression?.[0] === "definition") return w.definition(expression[1]).name;
    return expression?.[0] === "name" ? expression[1] : expression?.[0] === "member" ? expression[2] : undefined;
  };
  const text = target && nameOf(target);
  if (text && keyword) callWith(w, () => w.use({ text, start: keyword.start }, "call", target), args);
  else w.visitAll(args);
}

const annotation: Handler = (node, w) => {
  const type = w.visit(node.first, "type");
  for (const argument of node.child("arguments")?.children ?? []) {
    if (argument.type === "element_value_pair") w.member(type, argument.first, "write");
    w.visit(argument.type === "element_value_pair" ? argument.last : argument);
  }
};

const primitive: Handler = (node, w) => w.expression("builtin", node.text);
const qualified: Handler = (node, w, role) => w.member(w.visit(node.first, "type"), node.last, role);
const integer: Handler = (node, w) => w.expression("builtin", /l$/i.test(node.text) ? "long" : "int");
const NUMERIC_RANK = ["int", "long", "float", "double", "String"];

const handlers: Handlers = {
  identifier,
  annotation,
  marker_annotation: annotation,
  class_declaration: defineType("class"),
  record_declaration: defineType("class"),
  enum_declaration: defineType("enum"),
  interface_declaration: defineType("interface"),
  annotation_type_declaration: defineType("interface"),
  method_declaration: defineMethod("method"),
  annotation_type_element_declaration: defineMethod("method"),
  constructor_declaration: defineMethod("constructor"),
  compact_constructor_declaration: defineMethod("constructor"),
  explicit_constructor_invocation: chainedConstructor,
  field_declaration: fields,
  constant_declaration: fields,
  block: scoped,
  for_statement: scoped,
  catch_clause: scoped,
  try_with_resources_statement: scoped,
  switch_block: scoped,
  break_statement: ignored,
  continue_statement: ignored,
  module_declaration: ignored,
  parenthesized_expression: transparent,
  annotated_type: transparent,
  wildcard: transparent,
  update_expression: (node, w) => w.visit(node.first, "write"),
  unary_expression: transparent,
  ternary_expression: conditional,
  scoped_type_identifier: qualified,
  scoped_identifier: qualified,
  integral_type: primitive,
  floating_point_type: primitive,
  boolean_type: primitive,
  decimal_integer_literal: integer,
  hex_integer_literal: integer,
  string_literal: literal("String"),
  character_literal: literal("char"),
  null_literal: literal("null"),
  true: literal("boolean"),
  false: literal("boolean"),
  decimal_floating_point_literal: (node, w) => w.expression("builtin", /f$/i.test(node.text) ? "float" : "double"),
  type_identifier: (node, w, role) => memberName(w, node, role === "call" ? role : "type"),
  this: (_, w) => receiver(w),
  super: (_, w) => receiver(w, "super"),
  labeled_statement: (node, w) => void w.visit(node.last),
  import_declaration: (node, w) => importName(node, node.first, undefined, w),
  class_literal: (node, w) => w.expression("builtin", "Class", w.typed(node.first)),
  array_access: (node, w) => w.derive("element", w.visitAll(node.children)[0] ?? UNKNOWN),
  cast_expression: (node, w) => [w.visit(node.child("value")), w.typed(node.child("type"))][1],
  assignment_expression: (node, w) => [w.visit(node.first, "write"), w.visit(node.last)][0],
  resource: (node, w) =>
    node.child("name")
      ? declareLocal(node, node.child("type"), w.visit(node.child("value")), w)
      : void w.visit(node.first),
  catch_formal_parameter: (node, w) =>
    w.local(
      node.child("name")?.text ?? "",
      w.either(node.ofType("catch_type")[0]?.children.map((type) => w.typed(type)) ?? []),
    ),
  type_pattern: (node, w) => w.local(node.last?.text ?? "", w.typed(node.first)),
  generic_type: (node, w, role) =>
    w.expression("generic", w.visit(node.first, role), ...w.visitAll(node.last?.children, "type")),

  package_declaration(node, w) {
    w.facts.summary.namespace = dottedText(node.last);
  },

  array_type: (node, w) =>
    [...(node.last?.text.matchAll(/\[/g) ?? [])].reduce(
      (type) => containerType(w, "array", type),
      w.visit(node.first, "type"),
    ),

  array_creation_expression(node, w) {
    w.visitAll(node.children.filter(({ field }) => field !== "type"));
    return w.expression("builtin", "array", w.typed(node.child("type")));
  },

  enum_constant(node, w) {
    const [name, type] = [node.child("name"), w.expression("definition", w.owner)];
    if (!name) return;
    defineValue(w, name, node, { kind: "field", exported: true, isStatic: true }, () => {
      w.visit(node.child("arguments"));
      defineAnonymous(node.child("body"), name.text, type, w);
      return w.derive("instance", type);
    });
  },

  local_variable_declaration(node, w) {
    for (const declarator of node.all("declarator"))
      declareLocal(declarator, node.child("type"), w.visit(declarator.child("value")), w);
  },

  enhanced_for_statement: (node, w) =>
    w.within({}, () => {
      declareLocal(node, node.child("type"), w.derive("item", w.visit(node.child("value"))), w);
      w.visit(node.child("body"));
    }),

  instanceof_expression(node, w) {
    w.visitAll([node.first, node.child("pattern")].filter((part) => part !== undefined));
    if (node.child("name")) declareLocal(node, node.child("right"), UNKNOWN, w);
    else w.visit(node.child("right"), "type");
    return w.expression("builtin", "boolean");
  },

  binary_expression(node, w) {
    const operands = w.visitAll(node.children);
    if (/^\s*(&&|\|\||[=!]=|[<>]=?)\s*$/.test(node.source.slice(node.first?.end, node.last?.start)))
      return w.expression("builtin", "boolean");
    const rank = (id: ExpressionId): number => NUMERIC_RANK.findIndex((type) => id === w.expression("builtin", type));
    const [left = UNKNOWN, right = UNKNOWN] = operands;
    return rank(right) > Math.max(0, rank(left)) || !left ? right : left;
  },

  field_access(node, w, role) {
    const [object, field] = [w.visit(node.first), node.child("field")];
    return field?.type === "this" ? w.derive("instance", object) : w.member(object, field, role);
  },

  method_invocation(node, w) {
    const [object, name] = [node.child("object"), node.child("name")];
    w.visit(node.child("type_arguments"), "type");
    const callee = (): ExpressionId =>
      object || !name ? w.member(w.visit(object), name, "call") : memberName(w, name, "call");
    return callWith(w, callee, node.child("arguments")?.children ?? []);
  },

  method_reference(node, w) {
    const isConstructor = node.children.length === 1;
    const subject = w.visit(node.first, isConstructor ? "type" : "read");
    if (!isConstructor) w.member(subject, node.last, "read");
    return w.expression("builtin", "lambda");
  },

  object_creation_expression(node, w) {
    const typeNode = node.child("type");
    const named = typeNode?.type === "generic_type" ? typeNode.first : typeNode;
    const args = named === typeNode ? [] : w.visitAll(typeNode?.last?.children, "type");
    if (node.first !== typeNode) w.visit(node.first);
    let type = UNKNOWN;
    callWith(w, () => (type = w.visit(named, "call")), node.child("arguments")?.children ?? []);
    const [body] = node.ofType("class_body");
    defineAnonymous(body, named?.text ?? "", type, w);
    const applied = args.length ? w.expression("generic", type, ...args) : type;
    return body ? w.derive("instance", applied) : w.expression("new", applied);
  },

  lambda_expression: (node, w) =>
    w.within({}, () => {
      const list = node.child("parameters");
      const untyped = list?.type === "identifier" ? [list] : (list?.ofType("identifier") ?? []);
      for (const { text } of untyped)
        w.local(text, untyped.length === 1 ? w.derive("item", w.receiverOfCall) : UNKNOWN);
      for (const { name, type } of parametersOf(list, w)) w.local(name, type);
      w.visit(node.child("body"));
      return w.expression("builtin", "lambda");
    }),
};

export const loadExtractor = (): Promise<Extractor> => treeSitterExtractor("java", walkWith(handlers));
