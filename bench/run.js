// Runs every bench/*/*.bench.js, or those whose path holds one of the given words: npm run bench -- agent
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const here = fileURLToPath(new URL(".", import.meta.url));
const words = process.argv.slice(2);
const benchmarks = readdirSync(here, { recursive: true })
  .filter((path) => path.endsWith(".bench.js") && (!words.length || words.some((word) => path.includes(word))))
  .sort();
if (!benchmarks.length) throw new Error(`no benchmark matches ${words.join(" ")}`);

for (const path of benchmarks) {
  console.log(`\n# ${path}`);
  if (spawnSync(process.execPath, [join(here, path)], { stdio: "inherit" }).status !== 0) process.exitCode = 1;
}
