import { expect, test } from "vitest";
import { loadParser, withTree } from "../../src/syntax/parser.ts";

test.each([
  ["python", "def f(): pass", "function_definition"],
  ["javascript", "function f() { return <a/> }", "function_declaration"],
  ["typescript", "interface A {}", "interface_declaration"],
  ["tsx", "const a: A = <a/>", "lexical_declaration"],
  ["go", "package a", "package_clause"],
  ["rust", "fn f() {}", "function_item"],
  ["java", "class A {}", "class_declaration"],
  ["kotlin", "fun f() {}", "function_declaration"],
  ["c", "int f() {}", "function_definition"],
  ["cpp", "namespace a {}", "namespace_definition"],
])("the %s grammar loads and parses", async (grammar, source, type) => {
  const read = (root) => [root.hasError, root.firstChild.type];
  expect(withTree(await loadParser(grammar), source, read)).toEqual([false, type]);
});

test("a syntax error still gives a tree", async () => {
  expect(withTree(await loadParser("python"), "def (:", (root) => root.hasError)).toBe(true);
});
