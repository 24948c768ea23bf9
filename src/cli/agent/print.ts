import { once } from "node:events";
import { fstatSync } from "node:fs";
import { defineCommand } from "../command.ts";
import { headlessFlags } from "./flags.ts";
import { readInput } from "./launch.ts";
import { startTask } from "./run.ts";

/** A program that starts Crux may leave its input open and never write to it. */
const SOCKET_PATIENCE_MS = 1000;

export default defineCommand({
  args: "[TASK]",
  description: 'The same as "crux run", but piped input is added to the task. "crux -p" is short for this.',
  flags: headlessFlags("full"),
  examples: ['crux -p "Explain this repository" --mode read-only', 'git diff | crux -p "Review this change"'],
  async run({ args: [task], flags, interruption }) {
    const input = (await hasInput(task === undefined)) ? await readInput() : "";
    return startTask([task, input].filter(Boolean).join("\n\n"), flags, interruption());
  },
});

async function hasInput(isRequired: boolean): Promise<boolean> {
  if (process.stdin.isTTY) return false;
  if (isRequired || !fstatSync(0).isSocket()) return true;
  const spoke = once(process.stdin, "readable", { signal: AbortSignal.timeout(SOCKET_PATIENCE_MS) });
  const isReady = await spoke.then(
    () => true,
    () => false,
  );
  if (!isReady) process.stdin.destroy();
  return isReady;
}
