import { once } from "node:events";
import { mkdtempSync, readlinkSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { workerPath } from "../../platform/installation.ts";
import { findProgram, runProcess, startProcess } from "../../platform/process.ts";
import { type CommandLine, confine, type Sandbox } from "../../platform/sandbox.ts";
import { createProxy, type HostCheck } from "./proxy.ts";

/**
 * One private network for all of a session's commands. They can reach each other's servers on its loopback, and its
 * only way out is a proxy in this process, which asks about each host.
 */
export interface NetworkGate {
  enter(line: CommandLine): CommandLine;
  env: NodeJS.ProcessEnv;
  close(): void;
}

/** Undefined where the system cannot do this. Commands then have no network unless they leave the sandbox. */
export async function openNetworkGate(sandbox: Sandbox, checkHost: HostCheck): Promise<NetworkGate | undefined> {
  const nsenter = findProgram("nsenter");
  if (sandbox.kind !== "bubblewrap" || !nsenter) return undefined;

  const folder = mkdtempSync(join(tmpdir(), "crux-gate-"));
  const socket = join(folder, "proxy");
  const proxy = createProxy(checkHost);
  await once(proxy.listen(socket), "listening");
  const isolated = [...sandbox.flags, "--dev-bind", "/", "/", "--unshare-net", "--die-with-parent", "--"];
  const bridge = startProcess(sandbox.program, [...isolated, process.execPath, workerPath("bridge"), socket], {
    cwd: "/",
  });
  const close = (): void => {
    bridge.kill();
    proxy.close().closeAllConnections();
    rmSync(folder, { recursive: true, force: true });
  };

  const lines = createInterface({ input: bridge.child.stdout as NodeJS.ReadableStream })[Symbol.asyncIterator]();
  const [pid, port] = String((await lines.next()).value ?? "").split(" ");
  if (pid && port) {
    const hasOwnUsers = readlinkSync(`/proc/${pid}/ns/user`) !== readlinkSync("/proc/self/ns/user");
    const flags = ["--target", pid, "--net", ...(hasOwnUsers ? ["--user", "--preserve-credentials"] : []), "--"];
    const enter = ({ program, args }: CommandLine): CommandLine => ({
      program: nsenter,
      args: [...flags, program, ...args],
    });
    if (await canNestSandbox(sandbox, enter)) return { enter, env: proxyVariables(port), close };
  }
  close();
  return undefined;
}

async function canNestSandbox(sandbox: Sandbox, enter: NetworkGate["enter"]): Promise<boolean> {
  const policy = { writable: [], readOnly: [], hidden: [], network: true, isolateProcesses: false };
  const { program, args } = enter(confine(sandbox, policy, "/bin/sh", ["-c", ":"]));
  return (await runProcess(program, args, { cwd: "/" })).code === 0;
}

function proxyVariables(port: string): NodeJS.ProcessEnv {
  const address = `http://127.0.0.1:${port}`;
  const lowerCase = {
    http_proxy: address,
    https_proxy: address,
    all_proxy: address,
    no_proxy: "localhost,127.0.0.1,::1",
  };
  const upperCase = Object.entries(lowerCase).map(([name, value]) => [name.toUpperCase(), value]);
  return { ...lowerCase, ...Object.fromEntries(upperCase), NODE_USE_ENV_PROXY: "1" };
}
