import { readFileSync, rmSync } from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { findProgram } from "../../src/platform/process.ts";
import { isAlive, runTask } from "../support/agent.js";
import { until } from "../support/crux.js";
import { bash, call } from "../support/model.js";

const outputsOf = async (...commands) => (await runTask([...commands.map(bash), "Done."])).results;
const killLater = (pid) => onTestFinished(() => isAlive(pid) && process.kill(Number(pid), "SIGKILL"));

describe("bash", () => {
  test("gives both streams in order, the exit code, and no input", async () => {
    expect(
      await outputsOf("echo a; echo b >/dev/stderr; echo c; cat; exit 93", "true", "kill -9 $$", "kill 0"),
    ).toEqual([
      "a\nb\nc\n[exit code 93]",
      "(no output)",
      expect.stringMatching(/\[exit code 137\]$/),
      expect.stringMatching(/\[exit code 143\]$/),
    ]);
  });

  test("shows text as a person would see it", async () => {
    expect(await outputsOf(String.raw`printf '\033[31mred\033[0m\n10%%\r100%%\r\n\377\000end'`)).toEqual([
      "red\n100%\n\ufffdend",
    ]);
  });

  test("takes a command larger than an argument may be, and hides it from pgrep", async () => {
    const outputs = await outputsOf(
      `wc -c <<'END'\n${"x".repeat(200_000)}\nEND`,
      "pgrep -fc only-in-this-very-command",
    );
    expect(outputs.map((output) => output.trim())).toEqual(["200001", "0\n[exit code 1]"]);
  });

  test("cuts long output to its two ends, by lines or by bytes, and saves it whole", async () => {
    const [lines, oneLine] = await outputsOf("seq 9000", "printf 'é%.0s' $(seq 60000)");
    const [head, tail] = lines.split(/\n\[\.\.\. .* \.\.\.\]\n/);
    expect([head.split("\n").at(-1), tail.split("\n")[0], tail.split("\n").at(-1)]).toEqual(["400", "7401", "9000"]);
    expect(oneLine).toMatch(/^é+\n\[\.\.\. .* \.\.\.\]\né+$/);
    expect(Buffer.byteLength(oneLine)).toBeLessThanOrEqual(50 * 1024);
    const [saved, other] = [lines, oneLine].map((text) => /is in (\S+)/.exec(text)[1]);
    expect(readFileSync(saved, "utf8").split("\n")).toHaveLength(9001);
    for (const path of [saved, other]) rmSync(path);
  });

  test("still names the saved file when the output is not text", async () => {
    const [output] = await outputsOf("head -c 40000 /dev/zero | LC_ALL=C tr '\\0' '\\377'");
    const saved = /is in (\S+)/.exec(output)[1];
    expect(readFileSync(saved)).toHaveLength(40_000);
    rmSync(saved);
  });

  test("says so when the workspace has been removed", async () => {
    expect((await outputsOf('rmdir "$PWD"', "true"))[1]).toMatch(/^The folder .* does not exist/);
  });

  test.skipIf(process.platform !== "linux")("a timeout kills the whole tree, even what left its group", async () => {
    const command =
      "echo so far; trap '' TERM; (setsid sleep 600 & echo $! > escaped); sleep 600 & echo $! > child; wait";
    const run = await runTask([call("bash", { command, timeout: 2 }), "Done."]);
    expect(run.results[0]).toMatch(/^so far\n\[killed after 2 s/);
    await until(() => !isAlive(run.place.read("escaped")) && !isAlive(run.place.read("child")));
  });

  test("a server left running holds neither the turn nor the exit, and can still write afterwards", async () => {
    const run = await runTask([bash("(while echo tick; do echo >> beats; sleep 0.05; done) & echo $! > pid"), "Done."]);
    killLater(run.place.read("pid"));
    expect(run.results[0]).toMatch(/still running; its output goes to/);
    const beats = run.place.read("beats").length;
    await until(() => run.place.read("beats").length > beats + 3);
  });
});

test("a background command is started, read for what is new, and stopped", async () => {
  const background = (args) => call("background", { wait: 20, ...args });
  const run = await runTask([
    background({
      action: "start",
      command: "echo $$ > pid; echo one; until [ -e go ]; do sleep 0.05; done; echo two; sleep 600",
    }),
    bash("touch go"),
    background({ action: "read", id: 1 }),
    background({ action: "stop", id: 1 }),
    background({ action: "start", command: "exit 3" }),
    background({ action: "read", id: 7 }),
    background({ action: "start", command: "echo $$ > server; echo up; exec sleep 600" }),
    "Done.",
  ]);
  killLater(run.place.read("server"));
  expect(run.results.slice(0, 6)).toEqual([
    "one\n[id 1, running]",
    "(no output)",
    "two\n[id 1, running]",
    "(no new output)\n[id 1, stopped]",
    "(no new output)\n[id 2, ended with exit code 3]",
    "There is no id 7. Open ids: none.",
  ]);
  expect([isAlive(run.place.read("pid")), isAlive(run.place.read("server"))]).toEqual([false, true]);
});

describe("the terminal", () => {
  /** Plays each step once the screen shows what it awaits, and keeps looking until then. */
  function drive(command, steps) {
    const remaining = [...steps];
    let looks = 0;
    return (request) => {
      if (request.messages.length === 2) return call("terminal", { command });
      if (!remaining[0].when.test(request.latest)) return ++looks < 30 ? call("terminal", { id: 1 }) : request.latest;
      const { keys } = remaining.shift();
      return keys ? call("terminal", { id: 1, keys }) : "Done.";
    };
  }

  test.skipIf(!findProgram("python3"))("drives Python's REPL", async () => {
    const steps = [
      { when: />>>/, keys: "import sys; (6 * 7, sys.stdin.isatty())<Enter>" },
      { when: /\(42, True\)/, keys: "print('spin' * 2); exec('while True: pass')<Enter>" },
      { when: /spinspin/, keys: "<C-c>" },
      { when: /KeyboardInterrupt/, keys: "exit(5)\n" },
      { when: /ended with exit code 5/ },
    ];
    expect((await runTask(drive("python3 -q", steps))).stdout).toBe("Done.\n");
  });

  test.skipIf(!findProgram("vi"))("drives a full-screen editor, and sees its screen as drawn", async () => {
    const steps = [
      { when: /^alpha\nbeta\n~/, keys: "<Down>A <b>and</b> more<Esc>ggdd" },
      { when: /^beta <b>and<\/b> more\n~.*cursor at row 1, column 1/s, keys: ":wq<Enter>" },
      { when: /ended with exit code 0/ },
    ];
    const run = await runTask(drive("vi -N -u NONE notes.txt", steps), { files: { "notes.txt": "alpha\nbeta\n" } });
    expect(run.stdout).toBe("Done.\n");
    expect(run.place.read("notes.txt")).toBe("beta <b>and</b> more\n");
  });

  test("is closed when the run ends", async () => {
    const run = await runTask(drive("echo $$ > pid; echo ready; exec sleep 600", [{ when: /ready/ }]));
    await until(() => !isAlive(run.place.read("pid")));
    expect(run.code).toBe(0);
  });
});
