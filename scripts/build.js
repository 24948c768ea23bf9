// Bundles src/ into dist/: lazily loaded chunks, one entry per worker, and the files that are read at run time.
import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const manifest = JSON.parse(readFileSync("package.json", "utf8"));
const sources = readdirSync("src", { recursive: true }).map((path) => join("src", path));
const workers = sources.filter((path) => path.endsWith(".worker.ts")).map((path) => [basename(path, ".ts"), path]);

/**
 * An ES import of a built-in module evaluates all its lazy exports, so that `node:util` alone loads worker threads.
 * This puts in its place a module from which tree shaking leaves only the names that are used.
 */
const leanBuiltins = {
  name: "lean-builtins",
  setup(plugin) {
    plugin.onResolve({ filter: /^node:(util|fs|module|crypto|os|path|url)$/ }, ({ path, kind, importer }) =>
      kind === "import-statement" && !importer.includes("node_modules") ? { path, namespace: "builtin" } : undefined,
    );
    plugin.onLoad({ filter: /./, namespace: "builtin" }, ({ path }) => {
      const names = Object.keys(process.getBuiltinModule(path));
      const exports = names.map((name) => `export const ${name} = /* @__PURE__ */ pick("${name}");`);
      return { contents: `const pick = (name) => process.getBuiltinModule("${path}")[name];\n${exports.join("\n")}` };
    });
  },
};

rmSync("dist", { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: { crux: "src/cli/main.ts", index: "src/agent/index.ts", ...Object.fromEntries(workers) },
  outdir: "dist",
  bundle: true,
  metafile: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  mainFields: ["module", "main"],
  minifyWhitespace: true,
  minifySyntax: true,
  // Installed packages hold native code or find their own files. Valibot is installed only for the library's types.
  external: Object.keys({ ...manifest.dependencies, ...manifest.optionalDependencies }).filter(
    (name) => name !== "valibot",
  ),
  // Bundled CommonJS packages still call `require` for Node's own modules.
  banner: { js: 'const require=process.getBuiltinModule("node:module").createRequire(import.meta.url);' },
  plugins: [leanBuiltins],
  logLevel: "warning",
});

for (const folder of sources.filter((path) => basename(path) === "assets")) {
  cpSync(folder, "dist/assets", { recursive: true });
}

const grammars = Object.keys(manifest.devDependencies)
  .filter((name) => name.includes("tree-sitter"))
  .map((name) => `node_modules/${name}`);
for (const folder of grammars) {
  for (const file of readdirSync(folder).filter((file) => file.endsWith(".wasm"))) {
    cpSync(join(folder, file), join("dist/assets", file));
  }
}

const bundled = Object.keys(metafile.inputs).flatMap(
  (path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? [],
);
const notices = [...new Set([...bundled, ...grammars])].sort().map((folder) => {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const texts = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  return [`== ${name} ${version} (${license})`, ...texts.map((file) => readFileSync(join(folder, file), "utf8"))].join(
    "\n\n",
  );
});
writeFileSync("dist/THIRD-PARTY-NOTICES.txt", notices.join("\n\n"));

for (const question of ["version", "help"]) {
  writeFileSync(`dist/${question}.txt`, execFileSync(process.execPath, ["dist/crux.js", `--${question}`]));
}
