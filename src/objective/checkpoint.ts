// The progress of fitting. The format is Crucis's, with a few more fields, so either tool's file loads.
import { join } from "node:path";
import * as v from "valibot";
import type { Project, Spec } from "./project.ts";
import { readRecord, writeRecord } from "./records.ts";
import type { Case } from "./spec/cases.ts";
import type { Task } from "./spec/objective.ts";
import type { Suite } from "./verify/seal.ts";
import { digest } from "./verify/tree.ts";

const Sentences = v.optional(v.array(v.string()), []);

const Review = v.object({
  attack_vectors: Sentences,
  generalization_gaps: Sentences,
  suggested_probe_tests: Sentences,
  correctness_issues: Sentences,
  probe_code: v.nullish(v.string(), null),
  probe_succeeded: v.optional(v.boolean(), false),
});

const Attack = v.object({
  name: v.picklist(["lookup table", "constants", "mutants", "probe"]),
  /** `untested` means that its positive control failed, or that there was nothing to try. */
  outcome: v.picklist(["rejected", "accepted", "untested"]),
  detail: v.string(),
});

const STATUSES = [
  "pending",
  "train_suite_generated",
  "train_suite_approved",
  "adversarially_reviewed",
  "complete",
  "weak",
] as const;

const Progress = v.object({
  name: v.string(),
  status: v.optional(v.picklist(STATUSES), "pending"),
  train_suite_source: v.nullish(v.string(), null),
  adversarial_report: v.nullish(Review, null),
  attacks: v.optional(v.array(Attack), []),
  /** Rounds of review that are finished. */
  cycles: v.optional(v.number(), 0),
  /** Of the task when it was fitted. */
  fingerprint: v.optional(v.string()),
  /** The file that Crux wrote, with its digest. Once that differs, the file is the user's. */
  written: v.optional(v.object({ path: v.string(), digest: v.string() })),
});

const Stored = v.object({ task_progress: v.array(Progress) });

export type Review = v.InferOutput<typeof Review>;
export type Attack = v.InferOutput<typeof Attack>;
export type Progress = v.InferOutput<typeof Progress> & { wasEdited?: boolean };

/** One entry for each task of the objective, by name. */
export type Checkpoint = Map<string, Progress>;

export const isFitted = ({ status }: Progress): boolean => status === "complete" || status === "weak";

/** Of all that a suite is written from. Holdouts are no part of that. */
function fingerprintOf(spec: Spec, task: Task): string {
  const { holdouts: _, examples, profiles: __, ...visible } = task;
  const calls = examples.map(({ input, output, raises }: Case) => [input, output, raises]);
  return digest(JSON.stringify([visible, calls, spec.profile(task, "tests")]));
}

/** A task's progress with nothing done. It remembers its file, so that Crux may write there again. */
export const restarted = ({
  name,
  written,
  fingerprint,
}: Pick<Progress, "name" | "written" | "fingerprint">): Progress => v.parse(Progress, { name, written, fingerprint });

/** A task that was edited since it was fitted starts again. */
export function readCheckpoint(project: Project, spec: Spec): Checkpoint {
  const read = (file: string) => readRecord(file, Stored)?.task_progress;
  const isOwnFile = project.checkpointFile.startsWith(project.store);
  const stored =
    read(project.checkpointFile) ?? (isOwnFile ? read(join(project.workspace, ".checkpoint.json")) : undefined);
  return new Map(
    spec.tasks.map((task): [string, Progress] => {
      const fingerprint = fingerprintOf(spec, task);
      const found = stored?.find(({ name }) => name === task.name) ?? restarted({ name: task.name });
      if ((found.fingerprint ?? fingerprint) !== fingerprint) {
        return [task.name, { ...restarted({ ...found, fingerprint }), wasEdited: found.status !== "pending" }];
      }
      // Crucis calls a task complete even when its probe cheated the suite.
      const status = found.status === "complete" && found.adversarial_report?.probe_succeeded ? "weak" : found.status;
      return [task.name, { ...found, status, fingerprint }];
    }),
  );
}

export function writeCheckpoint(project: Project, checkpoint: Checkpoint): void {
  writeRecord(project.checkpointFile, v.parse(Stored, { task_progress: [...checkpoint.values()] }));
}

export const progressOf = (checkpoint: Checkpoint, { name }: Task): Progress =>
  checkpoint.get(name) ?? restarted({ name });

export const generatedSuites = (checkpoint: Checkpoint): Suite[] =>
  [...checkpoint.values()].flatMap(({ name, written }) => (written ? { path: written.path, task: name } : []));

export const NO_REVIEW: Review = v.parse(Review, {});
