import { setTimeout as sleep } from "node:timers/promises";
import * as v from "valibot";
import { outsideArgument } from "./bash.ts";
import { type RunningCommand, startCommand } from "./shell.ts";
import { type CallContext, defineTool, described, type Tool } from "./tool.ts";
import { commands, descriptions, errors } from "./wording.ts";
import { markOf, type Workbench } from "./workbench.ts";

const DEFAULT_WAIT_SECONDS = 1;
const MAX_WAIT_SECONDS = 600;
const POLL_MS = 100;

export interface Job {
  id: number;
  command: RunningCommand;
  readUpTo: number;
  exitCode?: number;
}

export function backgroundTool(bench: Workbench, jobs: Job[]): Tool {
  async function start(command: string, outside: boolean | undefined, call: CallContext): Promise<Job> {
    const confinement = await bench.permissions.forCommand(command, { outside, signal: call.signal });
    const running = startCommand(command, {
      cwd: bench.workspace,
      mark: markOf(bench.sessionId, call.id),
      confinement,
    });
    const job: Job = { id: jobs.length + 1, command: running, readUpTo: 0 };
    const ended = (code: number): void => void Object.assign(job, { exitCode: code });
    running.finished.then(ended, () => ended(127));
    running.release();
    jobs.push(job);
    return job;
  }

  return defineTool({
    name: "background",
    description: descriptions.background,
    arguments: {
      action: v.picklist(["start", "read", "stop"]),
      command: v.optional(v.string()),
      id: v.optional(v.number()),
      wait: v.optional(described(v.number(), descriptions.wait)),
      ...outsideArgument(bench),
    },
    async run({ action, command, id, wait = DEFAULT_WAIT_SECONDS, outside }, call) {
      const job =
        action === "start" && command ? await start(command, outside, call) : jobs.find((one) => one.id === id);
      if (!job)
        throw new Error(
          errors.unknownId(
            id,
            jobs.filter((one) => one.exitCode === undefined).map((one) => one.id),
          ),
        );
      if (action === "stop") job.command.kill();
      else await awaitOutput(job, Math.min(wait, MAX_WAIT_SECONDS) * 1000, call.signal);

      const range = { start: job.readUpTo, end: job.command.output.size };
      job.readUpTo = range.end;
      const text = await job.command.output.excerpt(range, call.limit, bench.secrets.values);
      const state = job.exitCode === undefined ? commands.running(job.id) : commands.ended(job.id, job.exitCode);
      return { text: `${text || commands.noNewOutput}\n${action === "stop" ? commands.stopped(job.id) : state}` };
    },
  });
}

/** Returns when the job ends, or has printed something new and then paused, or the time is up. */
async function awaitOutput(job: Job, waitMs: number, signal: AbortSignal): Promise<void> {
  const deadline = performance.now() + waitMs;
  for (let size = job.readUpTo; job.exitCode === undefined && performance.now() < deadline; ) {
    await sleep(POLL_MS, undefined, { signal });
    if (size > job.readUpTo && job.command.output.size === size) return;
    size = job.command.output.size;
  }
}
