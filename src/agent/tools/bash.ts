import * as v from "valibot";
import type { Confinement } from "../permissions/permissions.ts";
import { MAX_OUTPUT_BYTES, startCommand } from "./shell.ts";
import { type CallContext, defineTool, described, type Tool, type ToolResult } from "./tool.ts";
import { commands, descriptions } from "./wording.ts";
import { markOf, type Workbench } from "./workbench.ts";

const WATCH_INTERVAL_MS = 200;
const SANDBOX_SYMPTOM = /read-only file system|operation not permitted|network is unreachable|could not resolve/i;

/** The `outside` argument, which only a session that can ask the user is offered. */
export function outsideArgument({ permissions }: Workbench): {
  outside: v.OptionalSchema<v.GenericSchema<boolean>, undefined>;
} {
  const entries = { outside: v.optional(described(v.boolean(), descriptions.outside)) };
  return permissions.canLeaveSandbox ? entries : ({} as typeof entries);
}

export function bashTool(bench: Workbench): Tool {
  return defineTool({
    name: "bash",
    description: descriptions.bash,
    arguments: {
      command: v.string(),
      timeout: v.optional(described(v.number(), descriptions.timeout)),
      ...outsideArgument(bench),
    },
    async run({ command, timeout = 0, outside }, call) {
      const confinement = await bench.permissions.forCommand(command, { outside, signal: call.signal });
      const timeoutMs = timeout > 0 ? timeout * 1000 : bench.commandTimeoutMs;
      const result = await runCommand(bench, command, { confinement, timeoutMs }, call);
      const blamesSandbox =
        result.isError && bench.permissions.canLeaveSandbox && !outside && SANDBOX_SYMPTOM.test(result.text);
      return blamesSandbox ? { ...result, text: `${result.text}\n${commands.sandboxed}` } : result;
    },
  });
}

/** Runs a command to its end. A timeout or an interruption kills its whole tree; a normal exit leaves servers up. */
export async function runCommand(
  { workspace, sessionId, secrets }: Workbench,
  command: string,
  { confinement, timeoutMs }: { confinement: Confinement; timeoutMs: number },
  { id, signal, limit, onOutput }: CallContext,
): Promise<ToolResult> {
  signal.throwIfAborted();
  const running = startCommand(command, { cwd: workspace, mark: markOf(sessionId, id), confinement });
  const { output } = running;
  let whyKilled: string | undefined;
  const kill = (why: string): void => {
    whyKilled ??= why;
    running.kill();
  };
  const interrupt = (): void => kill(commands.interrupted);
  const startedAt = performance.now();
  const watch = setInterval(() => {
    if (timeoutMs > 0 && performance.now() - startedAt >= timeoutMs) kill(commands.timedOut(timeoutMs));
    else if (output.size >= MAX_OUTPUT_BYTES) kill(commands.tooMuchOutput(MAX_OUTPUT_BYTES));
    else onOutput(output.glimpse());
  }, WATCH_INTERVAL_MS);
  signal.addEventListener("abort", interrupt);
  process.on("exit", interrupt);
  const stopWatching = (): void => {
    clearInterval(watch);
    signal.removeEventListener("abort", interrupt);
    process.off("exit", interrupt);
  };

  try {
    const code = await running.finished.finally(stopWatching);
    const range = { start: 0, end: output.size };
    const continues = running.isAlive();
    const text = await output.excerpt(range, limit, secrets.values);
    if (continues) await output.keep(range, secrets.values);
    const status = whyKilled ?? (code === 0 ? undefined : commands.exit(code));
    const loss = running.hasLostOutput() && !whyKilled && commands.lost(output.path);
    const lines = [text || commands.noOutput, loss, status, continues && commands.continues(output.path)];
    return { text: lines.filter(Boolean).join("\n"), isError: status !== undefined };
  } finally {
    output.close();
  }
}
