import { spawn } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { scratchFolder, writeFiles } from "./scratch.js";

export const CRUX = fileURLToPath(new URL("../../bin/crux.js", import.meta.url));

/** What a program needs to reach a package registry. Nothing else of the developer's environment is passed on. */
const INHERITED = /^(PATH|LANG|PYENV_ROOT|.*_(CERTS?|CERT_FILE|CA_BUNDLE)|(HTTPS?|NO)_PROXY)$/i;

/** A scratch workspace with a home folder of its own, in which the real command runs. */
export function workspace(files = {}) {
  const root = scratchFolder(files);
  const home = scratchFolder();
  const inherited = Object.entries(process.env).filter(([name]) => INHERITED.test(name));
  const env = { ...Object.fromEntries(inherited), HOME: home };

  /** Starts `crux`. The returned object's `stdout` and `stderr` grow as it runs, and `done` gives the result. */
  function start(args, options = {}) {
    const child = spawn(process.execPath, [CRUX, ...args], { cwd: root, env: { ...env, ...options.env } });
    onTestFinished(() => child.kill("SIGKILL"));
    const running = { child, stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"]) {
      child[name].setEncoding("utf8").on("data", (text) => {
        running[name] += text;
      });
    }
    child.stdin.on("error", () => {}).end(options.input);
    running.done = new Promise((resolve) => {
      child.on("close", (code, signal) => resolve({ code, signal, stdout: running.stdout, stderr: running.stderr }));
    });
    return running;
  }

  return {
    root,
    home,
    env,
    start,
    crux: (args, options) => start(args, options).done,
    path: (name) => join(root, name),
    exists: (name) => existsSync(join(root, name)),
    read: (name, encoding = "utf8") => readFileSync(join(root, name), encoding),
    write: (more) => writeFiles(root, more),
  };
}

/** Polls until `read` gives something truthy, and returns that. */
export async function until(read, seconds = 30) {
  const deadline = Date.now() + seconds * 1000;
  for (;;) {
    const value = await read();
    if (value) return value;
    if (Date.now() > deadline) throw new Error(`still waiting after ${seconds} s for ${read}`);
    await sleep(10);
  }
}
