import { existsSync, mkdirSync, renameSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { readJob } from "../jobs/job.ts";
import type { Trial } from "../jobs/trial.ts";

/** Where a job's trials go when they are to be run again. Harbor would delete them, and the record of their cost. */
export const setAsideFolder = (job: string): string => join(dirname(job), ".set-aside", basename(job));

/** Moves out of a job the trials that did not get a whole run, so that Harbor runs them again. Gives their number. */
export function setAside(job: string, alsoEnvironment: boolean): number {
  const { planned, pending, damaged, trials } = readJob(job);
  const isVoid = (trial: Trial): boolean =>
    trial.exception?.type === "CancelledError" || (alsoEnvironment && trial.category === "environment");
  const names = [...pending, ...damaged.map(({ trial }) => trial), ...trials.filter(isVoid).map(({ name }) => name)];
  // Harbor cannot resume from a summary that a kill left half written, but it can do without one.
  const brokenSummary = planned === undefined && existsSync(join(job, "result.json")) ? ["result.json"] : [];
  for (const name of [...names, ...brokenSummary]) {
    mkdirSync(setAsideFolder(job), { recursive: true });
    renameSync(join(job, name), join(setAsideFolder(job), name));
  }
  return names.length;
}
