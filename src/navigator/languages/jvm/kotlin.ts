import { words } from "../../../platform/collections.ts";
import { type ExpressionId, type Role, UNKNOWN } from "../../facts/facts.ts";
import type { SyntaxNode } from "../../facts/syntax-node.ts";
import { type Extractor, type Handlers, treeSitterExtractor, type Walker } from "../../facts/walker.ts";
import {
  assignment,
  callWith,
  cast,
  defineValue,
  identifier,
  literal,
  memberName,
  receiver,
  scoped,
  transparent,
  walkWith,
} from "../declarations.ts";
import { dottedText, importName } from "./imports.ts";
import {
  defineConstructor,
  defineType,
  functionDeclaration,
  property,
  typeBody,
  typeIn,
} from "./kotlin-declarations.ts";

/** These hand their lambda the receiver itself, and not one of its items. */
const SCOPE_FUNCTIONS = words("let also takeIf takeUnless use");
const KEEPS_RECEIVER = words("also apply takeIf takeUnless copy");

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
  as_expression: cast("left", "right"),
  assignment,

  string_literal(node, w) {
    w.visitAll(node.ofType("interpolation"));
    return w.expression("builtin", "String");
  },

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
