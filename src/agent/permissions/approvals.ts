import { join } from "node:path";
import * as v from "valibot";
import { stateFolder, workspaceKey } from "../../platform/paths.ts";
import { readStored, writeStored } from "../../platform/stored.ts";

export type ApprovalKind = "command" | "host" | "write" | "tool";

/** Something that the agent may do only with the user's leave. */
export interface Question {
  kind: ApprovalKind;
  /** The command, host, path or tool. */
  subject: string;
  /** The whole request, in words. */
  text: string;
  /** What "always" would allow from now on. */
  scope: string;
}

export type Answer = "once" | "always" | "deny";
export type Approver = (question: Question, signal: AbortSignal) => Promise<Answer>;

const Approvals = v.object({
  version: v.literal(1),
  allowed: v.array(v.object({ kind: v.string(), scope: v.string() })),
});

/** Anything with which one command line can run a second command, or write somewhere that its prefix does not say. */
const SHELL_SYNTAX = /[;&|<>$`(){}\n\\]/;
/** Programs that run whatever follows, so that no prefix of theirs says what is being allowed. */
const RUNS_ITS_ARGUMENTS = /^(sudo|doas|env|xargs|eval|exec|nohup|nice|time|timeout|command|find|ssh|\w*sh|\w+=.*)$/;

/** What to remember of a command: the program and its subcommand, or the whole line where a prefix would mislead. */
export function commandScope(command: string): string {
  const [program = "", subcommand = ""] = command.trim().split(/\s+/);
  const hasPrefix =
    !SHELL_SYNTAX.test(command) && !RUNS_ITS_ARGUMENTS.test(program) && /^\w[\w:./-]*$/.test(subcommand);
  return hasPrefix ? `${program} ${subcommand} ...` : command.trim();
}

const approvalsPath = (workspace: string): string =>
  join(stateFolder(), "approvals", `${workspaceKey(workspace)}.json`);

export function rememberedApprovals(workspace: string): { kind: string; scope: string }[] {
  return readStored(approvalsPath(workspace), Approvals)?.allowed ?? [];
}

export function isRemembered(workspace: string, question: Question): boolean {
  return rememberedApprovals(workspace).some(({ kind, scope }) => kind === question.kind && scope === question.scope);
}

export function remember(workspace: string, { kind, scope }: Question): void {
  writeStored(approvalsPath(workspace), { version: 1, allowed: [...rememberedApprovals(workspace), { kind, scope }] });
}
