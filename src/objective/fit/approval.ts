// Whether a suite is fit to be attacked at all: it parses, meets its constraints, and agrees with the examples.
import { checkConstraints, describeViolation, syntaxErrors } from "../constraints/check.ts";
import type { Profile } from "../constraints/profiles.ts";
import { FEEDBACK } from "../prompts.ts";
import type { Case } from "../spec/cases.ts";
import type { Task } from "../spec/objective.ts";
import { commandProblems } from "../verify/constraints.ts";
import type { SuiteResult } from "../verify/suite-results.ts";
import { hasVitest } from "../verify/suites.ts";
import { type Draft, type Range, runDraft, withFiles } from "./range.ts";
import { lookupTable, overlay, UNANSWERED } from "./stand-ins.ts";

/** Failures that say only that the rest of the implementation is yet to be written. */
const UNWRITTEN =
  /cannot import name|module '.*' has no attribute|does not provide an export|is not a (function|constructor)/;

/** Failures that say only that an exception lacks the message, which no example gives. */
const WORDING = /Regex pattern did not match|did not match the regular expression|to throw error (including|matching)/;

/** An oracle cannot tell which tuple, set or class a YAML list or mapping stands for. */
const isAmbiguous = ({ signature = "" }: Task, { isPlain, output = "" }: Case): boolean =>
  isPlain &&
  /[[{]/.test(output) &&
  /(->|\):).*\b(tuple|set|frozenset|(?!List|Dict|Optional|Array|Record|Promise)[A-Z])/.test(signature);

/** Runs the suite against an oracle, which answers the visible examples and admits that it knows nothing else. */
export function runOnOracle(range: Range, draft: Draft): Promise<SuiteResult> {
  const { task, target } = range;
  const known = task.examples.filter((one) => !isAmbiguous(task, one));
  return runDraft(range, draft, overlay(target, lookupTable(task, target, known, UNANSWERED)));
}

export interface Approval {
  /** Empty when the suite is approved. */
  problems: string[];
  /** Secondary violations, which do not block a suite. */
  advice: string[];
}

export async function approve(range: Range, draft: Draft, profile: Profile): Promise<Approval> {
  const { path, source } = draft;
  const errors = await syntaxErrors(path, source);
  const violations = errors.length ? errors : await checkConstraints(new Map([[path, source]]), profile);
  const described = (level: string): string[] => violations.filter((one) => one.level === level).map(describeViolation);
  const [problems, advice] = [described("primary"), described("secondary")];
  const { language } = range.task;
  if (language === "javascript" && !source.includes("node:test") && !hasVitest(range.trial.project.workspace)) {
    problems.push(FEEDBACK.cannotRun("it does not import node:test"));
  }
  if (problems.length) return { problems, advice };

  const commands = profile.commands.filter(({ level }) => level === "primary");
  if (commands.length)
    problems.push(
      ...(await withFiles(range, { [path]: source }, (room) => commandProblems(room, language, commands, [path]))),
    );
  for (const { test, message } of (await runOnOracle(range, draft)).problems) {
    if (message.includes(UNANSWERED) || UNWRITTEN.test(message) || WORDING.test(message)) continue;
    problems.push(test ? FEEDBACK.disagrees(test, message) : FEEDBACK.cannotRun(message));
  }
  return { problems, advice };
}
