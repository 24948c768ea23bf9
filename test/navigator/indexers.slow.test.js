// Real indexers on small projects. Each has a site that only a compiler can settle.
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { npmTool } from "../../bench/navigator/peers.js";
import { INSTALLERS, readScip } from "../../bench/navigator/toolchains.js";
import { findProgram } from "../../src/platform/process.ts";
import { workspace } from "../support/crux.js";
import { SHOP, sources } from "./support.js";

const fromNpm = (spec) => () => [join(npmTool(spec), ".bin"), process.env.PATH].join(delimiter);

const CASES = [
  {
    indexer: "scip-go",
    needs: "go",
    install: INSTALLERS.go,
    site: "a.go:7",
    files: {
      "go.mod": "module shop\ngo 1.22",
      "a.go": `
        package shop
        type A struct{}
        type B struct{}
        func (A) Run() {}
        func (B) Run() {}
        func same[T any](_ string, x T) T { return x }
        func use() { same("é", B{}).Run() }`,
    },
  },
  {
    indexer: "rust-analyzer",
    needs: "rustup",
    install: INSTALLERS.rust,
    site: "src/lib.rs:6",
    files: {
      "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"',
      "src/lib.rs": `
        pub struct A;
        pub struct B;
        impl A { pub fn Run(&self) {} }
        impl B { pub fn Run(&self) {} }
        fn same<T>(_: &str, x: T) -> T { x }
        pub fn go() { same("é", B).Run() }`,
    },
  },
  {
    indexer: "scip-java",
    needs: "mvn",
    install: INSTALLERS.java,
    site: "src/main/java/Use.java:5",
    files: {
      "pom.xml": `
        <project><modelVersion>4.0.0</modelVersion><groupId>shop</groupId><artifactId>shop</artifactId><version>1</version>
        <properties><maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target>
        <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding></properties></project>`,
      "src/main/java/Use.java": `
        class A { void Run() {} }
        class B { void Run() {} }
        class Use {
          <T> T same(String s, T x) { return x; }
          void go() { same("é", new B()).Run(); }
        }`,
    },
  },
  {
    indexer: "scip-python",
    needs: "pip",
    install: fromNpm("@sourcegraph/scip-python@0.6.6"),
    site: "a.py:8",
    files: {
      "pyproject.toml": "",
      "a.py": `
        from typing import TypeVar
        T = TypeVar("T")
        class A:
            def Run(self): pass
        class B:
            def Run(self): pass
        def same(s: str, x: T) -> T: return x
        same("é", B()).Run()`,
    },
  },
  {
    indexer: "scip-typescript",
    needs: "npm",
    install: fromNpm("@sourcegraph/scip-typescript@0.4.0"),
    site: "a.ts:3",
    files: {
      "tsconfig.json": "{}",
      "package.json": '{ "name": "shop", "version": "1.0.0" }',
      "a.ts": 'export class A { Run() {} }\nexport class B { Run() {} }\n"é"; new B().Run();',
    },
  },
];

for (const { indexer, needs, install, site, files } of CASES) {
  test.skipIf(!findProgram(needs))(`${indexer} makes a site certain`, async () => {
    const space = workspace(sources(files));
    // Toolchains keep their settings and downloads in the real home folder.
    const env = { ...process.env, PATH: install(), CRUX_HOME: space.home };
    const result = await space.crux(["index", "--precise"], { env });
    expect(result).toMatchObject({ code: 0, stderr: expect.stringContaining(`${indexer} in .: 1 file`) });
    const { symbols } = JSON.parse((await space.crux(["map", "--json", "--all", "A.Run", "B.Run"], { env })).stdout);
    const sites = symbols.map(({ references }) =>
      references.map(({ file, line, confidence, basis }) => `${file}:${line} ${confidence} ${basis}`),
    );
    expect(sites).toEqual([[], [`${site} certain scip`]]);
  });
}

test.skipIf(!findProgram("go"))("SCIP's reference bindings read the export", async () => {
  const space = workspace({
    ...SHOP,
    "é x/A.java": "class A { A() {} void f() { new A() { void f() {} }; } void f(int é) { f(); } }",
  });
  await space.crux(["index", "--export", "out.scip"]);
  const occurrences = readScip(space.path("out.scip"));
  const symbol = "crux . . . `shop.cart`/Cart#total().";
  expect(occurrences).toContainEqual({ file: "shop/cart.py", line: 2, start: 8, end: 13, symbol, isDefinition: true });
  expect(occurrences).toContainEqual({ file: "shop/pay.py", line: 4, start: 15, end: 20, symbol, isDefinition: false });
  const defined = occurrences.filter(({ isDefinition }) => isDefinition).map((one) => one.symbol);
  expect(new Set(defined).size).toBe(defined.length);
  expect(occurrences.filter((one) => !defined.includes(one.symbol))).toEqual([]);
});
