import { type ExpressionId, UNKNOWN } from "../../facts/facts.ts";
import type { SyntaxNode } from "../../facts/syntax-node.ts";
import type { Walker } from "../../facts/walker.ts";

function bindVariant(pattern: SyntaxNode, value: ExpressionId, w: Walker): void {
  const [type, ...parts] = pattern.children;
  const isWrapper = /^(Some|Ok)$/.test(type?.text ?? "");
  const variant = w.visit(type, "type");
  for (const [position, part] of parts.entries()) {
    const field = part.type === "field_pattern" ? part.child("name") : undefined;
    if (field) bindPattern(part.child("pattern") ?? field, w.member(variant, field, "read"), w);
    else
      bindPattern(
        part,
        isWrapper
          ? w.derive("element", value)
          : type?.text === "Err"
            ? UNKNOWN
            : w.expression("member", variant, String(position)),
        w,
      );
  }
}

function bindTuple(pattern: SyntaxNode, value: ExpressionId, w: Walker): void {
  // An underscore is not a node, so positions are counted by the commas between the nodes.
  let [position, end] = [0, pattern.start];
  for (const part of pattern.children) {
    position += pattern.source.slice(end, part.start).split(",").length - 1;
    end = part.end;
    bindPattern(part, value && w.expression("part", value, position), w);
  }
}

/** Brings a pattern's variables into scope, each with the part of `value` that it matches. */
export function bindPattern(pattern: SyntaxNode | undefined, value: ExpressionId, w: Walker): void {
  if (!pattern) return;
  const { type, children, field } = pattern;
  if (/^(shorthand_field_)?identifier$/.test(type) && !/^\p{Lu}/u.test(pattern.text) && field !== "condition")
    w.local(pattern.text, value);
  else if (type.endsWith("struct_pattern")) bindVariant(pattern, value, w);
  else if (type === "tuple_pattern") bindTuple(pattern, value, w);
  else if (!type.endsWith("_pattern")) w.visit(pattern);
  else for (const part of children) bindPattern(part, type === "slice_pattern" ? w.derive("element", value) : value, w);
}
