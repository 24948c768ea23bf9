// How `report` and `compare` grow from 1,000 to 10,000 trials, beside a process that only reads and parses the results.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CRUX, reportRatio } from "../measure.js";
import { writeSyntheticJob } from "./synthetic-job.js";

const ROUNDS = 9;
const SIZES = [1000, 10_000];

const JUST_PARSE = `
const { readdirSync, readFileSync } = require("node:fs");
for (const job of process.argv.slice(2)) {
  for (const trial of readdirSync(job)) {
    if (trial.includes("__")) JSON.parse(readFileSync(job + "/" + trial + "/result.json", "utf8"));
  }
}`;
const PEAK_MEMORY =
  'process.on("exit", () => require("node:fs").writeSync(3, String(process.resourceUsage().maxRSS)));';

const scratch = mkdtempSync(join(tmpdir(), "crux-bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));
writeFileSync(join(scratch, "just-parse.cjs"), JUST_PARSE);
writeFileSync(join(scratch, "peak-memory.cjs"), PEAK_MEMORY);

function measure(args) {
  const started = performance.now();
  const options = { cwd: scratch, stdio: ["ignore", "ignore", "pipe", "pipe"], encoding: "utf8" };
  const { status, output } = spawnSync(process.execPath, ["--require", "./peak-memory.cjs", ...args], options);
  if (status !== 0) throw new Error(`${args.join(" ")} failed: ${output[2]}`);
  return { ms: performance.now() - started, mb: Number(output[3]) / 1024 };
}

/** Runs the commands in turn, so that a change in load falls on all of them, and keeps each one's best time. */
function interleaved(commands) {
  const rounds = Array.from({ length: ROUNDS }, () => commands.map(measure));
  return commands.map((_, index) => ({
    ms: Math.min(...rounds.map((round) => round[index].ms)),
    mb: Math.max(...rounds.map((round) => round[index].mb)),
  }));
}

for (const size of SIZES) {
  writeSyntheticJob(join(scratch, `a${size}`), size);
  writeSyntheticJob(join(scratch, `b${size}`), size, 500);
}

for (const [command, arms] of Object.entries({ report: ["a"], compare: ["a", "b"] })) {
  const jobs = (size) => arms.map((arm) => arm + size);
  const [small, smallFloor, large, largeFloor] = interleaved(
    SIZES.flatMap((size) => [
      [CRUX, "eval", command, ...jobs(size), "--json"],
      ["just-parse.cjs", ...jobs(size)],
    ]),
  );
  reportRatio(`${command}, 1,000 trials / just parsing`, {
    ours: small.ms,
    theirs: smallFloor.ms,
    unit: "ms",
    atMost: 3,
  });
  reportRatio(`${command}, 10,000 trials / just parsing`, {
    ours: large.ms,
    theirs: largeFloor.ms,
    unit: "ms",
    atMost: 3,
  });
  reportRatio(`${command}, 10,000 trials / 1,000`, { ours: large.ms, theirs: small.ms, unit: "ms", atMost: 10 });
  reportRatio(`${command}, peak memory / the limit`, { ours: large.mb, theirs: 500, unit: "MB", atMost: 1 });
}

const page = measure([CRUX, "eval", "report", "a10000", "--html", "report.html"]);
reportRatio("report --html, peak memory / the limit", { ours: page.mb, theirs: 500, unit: "MB", atMost: 1 });
