// Conversions between types and their values.
import { isType } from "../facts/facts.ts";
import type { Library } from "./library.ts";
import { ANYTHING, across, lastSegment, type Meaning, type Value } from "./meaning.ts";

export function instanceOf(type: Value, library: Library): Meaning {
  if (type.kind === "typeParameter") return [type];
  if (type.kind === "symbol" && isType(type.symbol.kind)) {
    return [{ kind: "instance", symbol: type.symbol, isOpen: true, isSelf: type.isSelf, args: type.args }];
  }
  if (type.kind !== "foreign" || type.isVague || library.topTypes.has(lastSegment(type.name))) return ANYTHING;
  return type.name === "type" ? across(type.args?.[0] ?? ANYTHING, typeOf) : [type];
}

export function typeOf(value: Value): Meaning {
  if (value.kind === "foreign" || value.kind === "typeParameter") return [value];
  return value.kind === "instance" ? [{ ...value, kind: "symbol" }] : ANYTHING;
}

export function withArguments(type: Value, args: readonly Meaning[]): Value {
  return type.kind === "symbol" || type.kind === "foreign" ? { ...type, args } : type;
}
