import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { parse as parseJson } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { expect, test } from "vitest";
import { withBlock, withoutBlock } from "../../src/navigator/setup/marked-block.ts";
import { CRUX, workspace } from "../support/crux.js";
import { writeFiles } from "../support/scratch.js";

const launch = { command: process.execPath, args: [CRUX, "mcp"] };

function home(files = {}) {
  const space = workspace();
  writeFiles(space.home, files);
  // Nothing on PATH, so that no real client is found and changed.
  const run = (args, env) => space.crux(args, { env: { PATH: space.path("bin"), ...env } });
  return {
    ...space,
    run,
    bytes: (name) => readFileSync(join(space.home, name)),
    text: (name) => readFileSync(join(space.home, name), "utf8"),
  };
}

test("a block goes in once and comes out without a trace", () => {
  const text = fc.array(fc.constantFrom("a", " ", "#", "\n", "\r\n")).map((parts) => parts.join(""));
  const property = fc.property(text, (original) => {
    const added = withBlock(original, "one\ntwo", "file");
    expect(withBlock(withBlock(added, "other", "file"), "one\ntwo", "file")).toBe(added);
    expect(withoutBlock(added, "file")).toBe(original);
  });
  fc.assert(property, { seed: 1 });
});

test.each([
  [
    "codex",
    ".codex/config.toml",
    'model = "é"\r\n[other]\r\nx = 1',
    (text) => parseToml(text).mcp_servers.crux,
    { ...launch, required: true, startup_timeout_sec: 30, omit_tools_from: ["deferred"] },
  ],
  [
    "gemini",
    ".gemini/settings.json",
    '\ufeff{\n\t// mine\n\t"theme": "dark",\n}',
    (text) => parseJson(text.slice(1)).mcpServers.crux,
    launch,
  ],
  [
    "cursor",
    ".cursor/mcp.json",
    '{"mcpServers":{"other":{"command":"x"}}}',
    (text) => JSON.parse(text).mcpServers.crux,
    { type: "stdio", command: launch.command },
  ],
  [
    "opencode",
    ".config/opencode/opencode.jsonc",
    "{}",
    (text) => JSON.parse(text).mcp.crux,
    { type: "local", command: [launch.command, ...launch.args], enabled: true },
  ],
])("setup for %s is idempotent, and unsetup restores the bytes", async (client, file, original, serverIn, expected) => {
  const space = home({ [file]: original });
  expect(await space.run(["setup", client, "--project", "."])).toMatchObject({ code: 0 });
  expect(serverIn(space.text(file))).toMatchObject(expected);
  expect(space.read(client === "gemini" ? "GEMINI.md" : "AGENTS.md")).toContain("scip_map");
  expect((await space.run(["setup", client, "--project", "."])).stdout).toMatch(/^unchanged: .*\nunchanged: /);
  await space.run(["unsetup", client, "--project", "."]);
  expect([space.text(file), space.text(`${file}.crux-backup`)]).toEqual([original, original]);
});

test("unsetup keeps what the user changed since", async () => {
  const space = home({ ".gemini/settings.json": '{"a": 1}' });
  await space.run(["setup", "gemini"]);
  writeFiles(space.home, { ".gemini/settings.json": space.text(".gemini/settings.json").replace('"a": 1', '"a": 2') });
  await space.run(["unsetup", "gemini"]);
  expect(JSON.parse(space.text(".gemini/settings.json"))).toEqual({ a: 2, mcpServers: {} });
});

test("an existing Codex table gains only the keys that it lacks, and the note follows CODEX_HOME", async () => {
  const note = Buffer.from("\ufeffmine\r\n", "utf16le");
  const space = home({
    "x/config.toml": '[mcp_servers.crux]\ncommand = "mine"\nrequired = false\n[z]\n',
    "x/AGENTS.md": note,
  });
  const env = { CODEX_HOME: join(space.home, "x") };
  await space.run(["setup", "codex"], env);
  expect({ ...parseToml(space.text("x/config.toml")).mcp_servers.crux }).toEqual({
    command: "mine",
    required: false,
    startup_timeout_sec: 30,
    omit_tools_from: ["deferred"],
  });
  expect(space.bytes("x/AGENTS.md").toString("utf16le")).toContain("mine\r\n# --- crux begin ---\r\n");
  await space.run(["unsetup", "codex"], env);
  expect(space.bytes("x/AGENTS.md")).toEqual(note);
});

test.skipIf(process.platform === "win32")(
  "Claude Code is registered through its command, which is printed when absent",
  async () => {
    const space = home();
    expect((await space.run(["setup", "claude"])).stdout).toContain("claude mcp add --scope user crux -- ");
    expect(space.text(".claude/CLAUDE.md")).toContain("scip_map");
    space.write({ "bin/claude": '#!/bin/sh\necho "$@" >> "$HOME/calls"' });
    chmodSync(space.path("bin/claude"), 0o755);
    await space.run(["setup", "claude"]);
    await space.run(["unsetup", "claude"]);
    expect(space.text("calls")).toBe(
      `mcp add --scope user crux -- ${process.execPath} ${CRUX} mcp\nmcp remove --scope user crux\n`,
    );
    expect(space.text(".claude/CLAUDE.md")).toBe("");
  },
);

test.each([
  ["codex", { ".codex/AGENTS.md": "a\n# --- crux begin ---\n" }, "AGENTS.md:2: the crux markers", ".codex/config.toml"],
  ["codex", { ".codex/config.toml": "a = 1\nb =" }, "config.toml:2:", ".codex/AGENTS.md"],
  ["gemini", { ".gemini/settings.json": '{\n"a": }' }, "settings.json:2: not valid JSON", ".gemini/GEMINI.md"],
  ["gemni", {}, 'Did you mean "gemini"?', ".gemini"],
])("a fault in one file changes none: %#", async (client, files, cause, untouched) => {
  const space = home(files);
  expect(await space.run(["setup", client])).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) });
  expect(existsSync(join(space.home, untouched))).toBe(false);
});
