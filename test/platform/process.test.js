import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tryLock, withLock } from "../../src/platform/lock.ts";
import { provide } from "../../src/platform/on-demand.ts";
import { runProcess } from "../../src/platform/process.ts";
import { processIdentity } from "../../src/platform/process-tree.ts";
import { divertNotes } from "../../src/platform/terminal.ts";
import { isAlive } from "../support/agent.js";
import { until } from "../support/crux.js";
import { useScratchHome } from "../support/home.js";
import { scratchFolder } from "../support/scratch.js";

const sh = (script, options) => runProcess("sh", ["-c", script], options);

test("a program gets its input and gives both streams and its code", async () => {
  expect(await sh("cat; echo b >&2; exit 4", { input: "é" })).toMatchObject({ stdout: "é", stderr: "b\n", code: 4 });
  await expect(runProcess("no-such-program", [])).rejects.toThrow(/no-such-program was not found/);
});

test("it leaves no process behind, and is stopped at its limits", async () => {
  const { stdout } = await sh("sleep 600 & echo $!");
  await until(() => !isAlive(stdout));
  expect((await sh("sleep 600", { timeoutMs: 50 })).stoppedBy).toBe("timeout");
  expect(await sh("yes", { maxOutputBytes: 10 })).toMatchObject({ stdout: "y\n".repeat(5), stoppedBy: "output-limit" });
  await expect(sh("sleep 600", { signal: AbortSignal.timeout(50) })).rejects.toThrow(/timeout/);
});

test("a lock is held for as long as its holder lives, and no longer", async () => {
  const path = join(scratchFolder(), "lock");
  const holder = spawn("sleep", ["600"]);
  writeFileSync(path, processIdentity(holder.pid));
  expect(tryLock(path)).toEqual({ heldBy: holder.pid });
  const waiting = withLock(path, async () => tryLock(path));
  holder.kill("SIGKILL");
  await once(holder, "exit");
  expect(await waiting).toEqual({ heldBy: process.pid });
  expect(existsSync(path)).toBe(false);
});

test("a tool is installed once, again after a failure, and never when offline", async () => {
  useScratchHome();
  divertNotes({ note() {}, progress() {} });
  let attempts = 0;
  async function install() {
    if (++attempts === 1) throw new Error("no route");
  }
  const tool = { id: "tool-1", description: "a tool", install };
  await expect(provide(tool)).rejects.toThrow(/Could not install a tool: no route/);
  await Promise.all([provide(tool), provide(tool)]);
  expect(attempts).toBe(2);
  useScratchHome({ CRUX_OFFLINE: "1" });
  await expect(provide(tool)).rejects.toThrow(/--offline forbids: a tool/);
});
