import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { runProcess, startProcess } from "../../src/platform/process.ts";
import { accessTo, confine, findSandbox } from "../../src/platform/sandbox.ts";
import { until } from "../support/crux.js";
import { scratchFolder } from "../support/scratch.js";

const sandbox = await findSandbox();
const NOBODY = 65534;

function project() {
  const root = scratchFolder({
    "outside.txt": "outside",
    "work/code.txt": "code",
    "work/tests/suite.txt": "suite",
    "work/specs/secret.txt": "classified",
    "work/.git/history": "classified",
    "work/.git/open/note.txt": "note",
  });
  const work = join(root, "work");
  const policy = {
    writable: [work],
    readOnly: [join(work, "tests"), join(work, ".git/open"), join(work, "absent")],
    hidden: [join(work, "specs/secret.txt"), join(work, ".git")],
    network: false,
    isolateProcesses: true,
  };
  return { root, work, policy };
}

const canBeNobody = process.getuid?.() === 0 && sandbox.kind === "bubblewrap" && existsSync("/usr/bin/setpriv");

describe.skipIf(sandbox.kind === "none").each(["this user", ...(canBeNobody ? ["nobody"] : [])])("as %s", (user) => {
  function commandFor({ root, policy }, script) {
    if (user === "this user") return confine(sandbox, policy, "/bin/sh", ["-c", script]);
    execFileSync("chown", ["-R", `${NOBODY}:${NOBODY}`, root]);
    const { program, args } = confine({ ...sandbox, flags: [] }, policy, "/bin/sh", ["-c", script]);
    return { program: "setpriv", args: [`--reuid=${NOBODY}`, `--regid=${NOBODY}`, "--clear-groups", program, ...args] };
  }

  function shell(place, script) {
    const { program, args } = commandFor(place, script);
    return runProcess(program, args, { cwd: place.work });
  }

  test("writes land only in writable folders", async () => {
    const place = project();
    await shell(place, "for f in code.txt tests/suite.txt ../outside.txt specs/secret.txt; do echo new > $f; done");
    const read = (name) => readFileSync(join(place.work, name), "utf8");
    expect(["code.txt", "tests/suite.txt", "../outside.txt", "specs/secret.txt"].map(read)).toEqual([
      "new\n",
      "suite",
      "outside",
      "classified",
    ]);
  });

  test.each([true, false])("hidden paths stay unreadable (isolated processes: %s)", async (isolateProcesses) => {
    const place = project();
    place.policy.isolateProcesses = isolateProcesses;
    const { stdout } = await shell(
      place,
      `umount specs/secret.txt .git; ln specs/secret.txt hard; ln -s .git/history soft
       cat specs/secret.txt .git/history hard soft /proc/${process.pid}/root$PWD/.git/history .git/open/note.txt`,
    );
    expect(stdout).toBe("note");
  });

  test("a link at a read-only path does not open up what it leads to", async () => {
    const place = project();
    await shell(place, "ln -s .git/history absent");
    expect((await shell(place, "cat absent code.txt")).stdout).toBe("code");
  });

  test("a hidden file cannot be moved out from under the next command's rule", async () => {
    const place = project();
    await shell(place, "mv specs moved");
    expect((await shell(place, "cat */secret.txt code.txt")).stdout).toBe("code");
  });

  test.skipIf(sandbox.kind !== "bubblewrap")("a substitute appears in place of the original", async () => {
    const place = project();
    place.policy = {
      ...place.policy,
      readOnly: [],
      hidden: [],
      substitutes: { [place.work]: join(place.work, "tests") },
    };
    expect((await shell(place, "ls; pwd")).stdout).toBe(`suite.txt\n${place.work}\n`);
  });

  test("a server outlives its command unless processes are isolated", async () => {
    for (const isolateProcesses of [false, true]) {
      const place = project();
      place.policy.isolateProcesses = isolateProcesses;
      const { program, args } = commandFor(place, "(until [ -e go ]; do sleep 0.02; done; touch alive) &");
      const tree = startProcess(program, args, { cwd: place.work, mark: randomUUID() });
      onTestFinished(tree.kill);
      const closed = new Promise((resolve) => tree.child.stdout.resume().on("close", resolve));
      await tree.exited;
      if (isolateProcesses && sandbox.kind === "bubblewrap") await closed;
      else await shell(place, "touch go").then(() => until(() => existsSync(join(place.work, "alive"))));
      expect(existsSync(join(place.work, "alive"))).toBe(!isolateProcesses || sandbox.kind !== "bubblewrap");
    }
  });
});

test.skipIf(sandbox.kind === "none")("the network is reachable only when the policy says so", async () => {
  const server = createServer((socket) => socket.end());
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => server.close());
  const connect = async (network) => {
    const script = `require("net").connect(${server.address().port}, "127.0.0.1")`;
    const { program, args } = confine(sandbox, { ...project().policy, network }, process.execPath, ["-e", script]);
    return (await runProcess(program, args)).code;
  };
  expect([await connect(true), await connect(false)]).toEqual([0, 1]);
});

test("file tools get the same answers as the sandbox, through links too", () => {
  const { work, policy } = project();
  symlinkSync(".git/history", join(work, "link"));
  symlinkSync("../new.txt", join(work, "dangling"));
  const paths = ["new/file", "tests/new", "absent", "specs/secret.txt", "link", "dangling", ".git/open/note.txt"];
  expect(paths.map((path) => accessTo(policy, join(work, path))).join(" ")).toBe("write read read none none read read");
});

test("a Seatbelt profile puts the more specific rule later, and quotes its paths", () => {
  const root = scratchFolder({ 'a "b"/secret': "" });
  const policy = { ...project().policy, writable: [root], hidden: [join(root, 'a "b"/secret')] };
  const { args } = confine({ kind: "seatbelt", program: "sandbox-exec" }, policy, "ls", ["-l"]);
  const lines = args[1].split("\n");
  const allowed = lines.indexOf(`(allow file-read* file-write* (subpath "${root}"))`);
  expect(allowed).toBeGreaterThan(0);
  expect(lines.slice(allowed)).toEqual(
    expect.arrayContaining([
      `(deny file-read* file-write* (subpath "${root}/a \\"b\\"/secret"))`,
      `(deny file-write-unlink (literal "${root}/a \\"b\\""))`,
    ]),
  );
  expect(args.slice(2)).toEqual(["--", "ls", "-l"]);
});

test("with no sandbox the command is unchanged", () => {
  expect(confine({ kind: "none", reason: "" }, project().policy, "ls", ["-l"])).toEqual({
    program: "ls",
    args: ["-l"],
  });
});
