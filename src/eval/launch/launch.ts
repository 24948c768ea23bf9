import type { StdioOptions } from "node:child_process";
import { closeSync, existsSync, openSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { CruxError } from "../../platform/errors.ts";
import { writeAtomically } from "../../platform/files.ts";
import { count } from "../../platform/format.ts";
import { tryLock } from "../../platform/lock.ts";
import { workspaceKey } from "../../platform/paths.ts";
import { type ProcessTree, startProcess } from "../../platform/process.ts";
import { killTree } from "../../platform/process-tree.ts";
import { note, startProgress } from "../../platform/terminal.ts";
import { readLog } from "../jobs/recorded.ts";
import { dollars } from "../report/figures.ts";
import type { HarborJob } from "./harbor-job.ts";
import { writeManifest } from "./manifest.ts";
import type { Clearance } from "./preflight/preflight.ts";
import { describeProgress, totalSpent, watchArm } from "./progress.ts";
import { setAside } from "./set-aside.ts";
import { lastLines } from "./subprocess.ts";

const POLL_MS = 500;
/** How long Harbor may take to stop its sandboxes once it has been asked to. */
const WIND_DOWN_MS = 120_000;

export interface LaunchOptions {
  /** Also run again the trials that the environment failed. */
  retryEnvironment: boolean;
  signal: AbortSignal;
}

/** Runs what is left of an experiment, all arms at once. Gives the reason if it stopped short of the end. */
export async function launch(clearance: Clearance, options: LaunchOptions): Promise<string | undefined> {
  const { experiment, jobs, harbor } = clearance;
  const lock = tryLock(join(experiment.folder, ".lock"));
  if ("heldBy" in lock) {
    throw new CruxError(
      `Process ${lock.heldBy} is already running ${experiment.folder}. Wait for it, or give --out another folder.`,
    );
  }
  const running: ProcessTree[] = [];
  try {
    // Only a folder that Crux made for itself is hidden from git.
    if (isUnused(experiment.folder)) writeAtomically(join(experiment.folder, ".gitignore"), "*\n");
    writeManifest(experiment.folder, Object.fromEntries(jobs.map((job) => [job.arm.name, job.record])));
    for (const job of jobs) {
      // A Harbor that outlived an earlier run would write into the same job.
      killTree({ mark: markOf(job) });
      if (!existsSync(job.folder)) continue;
      const again = setAside(job.folder, options.retryEnvironment);
      note(`Resuming ${job.arm.name}${again ? `, with ${count(again, "trial")} set aside to run again` : ""}`);
    }
    for (const job of jobs) running.push(startHarbor(harbor, job, experiment.folder));
    const stopped = await supervise(clearance, running, options.signal);
    return stopped ?? (await firstFailure(jobs, running));
  } finally {
    for (const tree of running) tree.kill();
    lock.release();
  }
}

const isUnused = (folder: string): boolean => readdirSync(folder).every((name) => name === ".lock");
const markOf = (job: HarborJob): string => `harbor-${workspaceKey(job.folder)}`;
const logOf = (job: HarborJob): string => `${job.folder}.log`;

function startHarbor(harbor: string, job: HarborJob, folder: string): ProcessTree {
  const config = join(folder, `.${job.arm.name}.json`);
  writeAtomically(config, JSON.stringify({ ...job.config, jobs_dir: folder }), { mode: 0o600 });
  const log = openSync(logOf(job), "a");
  try {
    const options = { env: job.variables, stdio: ["ignore", log, log] satisfies StdioOptions, mark: markOf(job) };
    return startProcess(harbor, ["run", "--config", config], options);
  } finally {
    closeSync(log);
  }
}

/** Shows progress until every Harbor has ended, and ends them all on an interruption or at the spending cap. */
async function supervise(
  clearance: Clearance,
  running: ProcessTree[],
  signal: AbortSignal,
): Promise<string | undefined> {
  const { maxCost } = clearance.experiment;
  const watchers = clearance.jobs.map((job) => watchArm(job.folder, clearance.prices.get(job.arm.name)));
  const progress = startProgress();
  let isOver = false;
  const over = Promise.allSettled(running.map((tree) => tree.exited)).then(() => {
    isOver = true;
  });
  let reason: string | undefined;
  while (!isOver && !reason) {
    const arms = watchers.map((look) => look());
    progress.update(describeProgress(arms, maxCost));
    const hasWorkLeft = arms.some(({ finished, planned }) => finished !== planned);
    if (signal.aborted) reason = "Interrupted.";
    else if (maxCost !== undefined && totalSpent(arms) >= maxCost && hasWorkLeft) {
      reason = `Stopped at the spending cap: ${dollars(totalSpent(arms))} of ${dollars(maxCost)}. Raise "maxCost" to go on.`;
    } else await sleep(POLL_MS);
  }
  progress.done();
  if (!reason) return undefined;
  // On SIGINT Harbor collects its trials' logs and removes their sandboxes.
  for (const { child } of running) child.kill("SIGINT");
  await Promise.race([over, sleep(WIND_DOWN_MS, undefined, { ref: false })]);
  // A cancelled trial did not fail, and must not be scored as if it had.
  for (const { folder } of clearance.jobs) if (existsSync(folder)) setAside(folder, false);
  return reason;
}

async function firstFailure(jobs: readonly HarborJob[], running: readonly ProcessTree[]): Promise<string | undefined> {
  const exits = await Promise.all(running.map((tree) => tree.exited));
  const failed = jobs.find((_, index) => exits[index]?.code !== 0);
  return (
    failed && `Harbor failed on the arm ${failed.arm.name}: ${lastLines(readLog(logOf(failed)))}\nSee ${logOf(failed)}.`
  );
}
