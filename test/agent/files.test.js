import { execFileSync } from "node:child_process";
import { chmodSync, linkSync, lstatSync, mkdirSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { decodeFile } from "../../src/agent/tools/text/encoding.ts";
import { applyEdits } from "../../src/agent/tools/text/replace.ts";
import { findProgram } from "../../src/platform/process.ts";
import { runTask } from "../support/agent.js";
import { workspace } from "../support/crux.js";
import { PNG } from "../support/images.js";
import { call } from "../support/model.js";

const edits = (...pairs) => pairs.map(([oldText, newText]) => ({ oldText, newText }));
const latin1 = (text) => Buffer.from(text, "latin1");

function edited(bytes, ...pairs) {
  const file = decodeFile(Buffer.from(bytes));
  const outcome = applyEdits(file.text, edits(...pairs));
  return outcome.faults?.join("\n") ?? file.encode(outcome.text);
}

describe("an edit", () => {
  test.each([
    ["CRLF and a byte-order mark", "\ufeffa\r\nb\r\nc", ["a\nb", "1\n2\n3"], "\ufeff1\r\n2\r\n3\r\nc"],
    ["CRLF on the last line", "a\r\nb", ["b", "b\nc"], "a\r\nb\r\nc"],
    ["mixed line endings", "a\r\nb\nc\r\nd\n", ["a\nb\nc\nd", "a\nb\nc\nD"], "a\r\nb\nc\r\nD\n"],
    ["a deleted CRLF line", "a\r\nb\r\nc\r\n", ["b\n", ""], "a\r\nc\r\n"],
    ["replacement patterns", "x", ["x", "$& $1 $$"], "$& $1 $$"],
    ["astral characters", "a😀b", ["😀", "😁"], "a😁b"],
    ["Latin-1, quoted as read shows it", latin1("café = 1"), ["café = 1", "café = thé"], latin1("café = thé")],
    [
      "Latin-1, quoted as a command shows it",
      latin1("café = 1"),
      ["caf\ufffd = 1", "caf\ufffd = 2"],
      latin1("café = 2"),
    ],
    ["a stray byte among UTF-8", latin1("\xc3\xa9 \xff one"), ["one", "ü"], latin1("\xc3\xa9 \xff \xc3\xbc")],
    ["UTF-16", Buffer.from("\ufeffa\r\nb", "utf16le"), ["b", "é"], Buffer.from("\ufeffa\r\né", "utf16le")],
  ])("keeps %s", (_, before, pair, after) => {
    expect(edited(before, pair)).toEqual(Buffer.from(after));
  });

  test("changes no byte outside its match, whatever the file holds", () => {
    const noise = fc
      .array(fc.oneof(fc.integer({ min: 0x80, max: 0xfd }), fc.constantFrom(0, 9, 10, 13, 97)))
      .map((bytes) => Buffer.from(bytes));
    const between = (before, word, after) => Buffer.concat([before, Buffer.from(word), after]);
    const property = fc.property(noise, noise, (before, after) => {
      expect(edited(between(before, "OLD", after), ["OLD", "NEWER"])).toEqual(between(before, "NEWER", after));
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });

  test("matches each of a batch against the original, in any order", () => {
    expect(String(edited("a b", ["b", "a"], ["a", "b"]))).toBe("b a");
  });

  test("that misses shows the nearest region, and only that", () => {
    const lines = Array.from({ length: 500 }, (_, n) => `value_${n} = compute(${n})`);
    lines.splice(300, 0, "def total(items):", "\treturn sum(items) * RATE");
    expect(edited(lines.join("\n"), ["def total(item):\n    return sum(item) * RATE", ""])).toBe(
      `Edit 1: oldText was not found. The most similar text, from line 299:\n${lines.slice(298, 304).join("\n")}`,
    );
    expect(edited("alpha", ["1234567", ""])).toMatch(/Nothing in the file is similar/);
  });

  test("that is ambiguous lists its matches, and every fault of a batch is told", () => {
    expect(edited("x = 1\ny\n  x = 1 # again", ["x = 1", "z"], ["", "z"])).toMatch(
      /2 places.*\nline 1: x = 1\nline 3: {3}x = 1 # again\nEdit 2: oldText is empty/,
    );
    expect(edited("abc", ["ab", "1"], ["bc", "2"])).toMatch(/Edits 1 and 2 overlap/);
    expect(edited("aaa", ["aa", "b"])).toMatch(/2 places/);
  });

  test("keeps modes and links, and a failed batch changes nothing", async () => {
    const place = workspace({ real: "one\n", shared: "one\n" });
    chmodSync(place.path("real"), 0o751);
    symlinkSync("real", place.path("link"));
    symlinkSync("made/later", place.path("dangling"));
    linkSync(place.path("shared"), place.path("twin"));
    const script = [
      call("edit", { path: "link", edits: edits(["one", "two"]) }),
      call("edit", { path: "link", edits: edits(["two", "three"], ["absent", ""]) }),
      call("edit", { path: "shared", edits: edits(["one", "two"]) }),
      call("write", { path: "dangling", content: "new" }),
      "Done.",
    ];
    const run = await runTask(script, { place });
    expect(["real", "twin", "made/later"].map((name) => place.read(name))).toEqual(["two\n", "two\n", "new"]);
    expect(statSync(place.path("real")).mode & 0o777).toBe(0o751);
    expect(["link", "dangling"].map((name) => lstatSync(place.path(name)).isSymbolicLink())).toEqual([true, true]);
    expect(run.events().find(({ diff }) => diff).diff).toBe("@@ -1,1 +1,1 @@\n-one\n+two");
  });
});

describe("read", () => {
  const reading = async (files, calls, options) =>
    runTask([...calls.map((args) => call("read", args)), "Done."], { files, ...options });

  test("pages through a file, however large, and says how to go on", async () => {
    const files = {
      "n.txt": "1\n2\n3\n4\n",
      "big.txt": `${"a line of a log\n".repeat(1_100_000)}the end`,
      "wide.txt": "x".repeat(90_000),
    };
    const calls = [
      { path: "n.txt", offset: 2, limit: 2 },
      { path: "n.txt", offset: 9 },
      { path: "big.txt", offset: 1_100_001, limit: null },
      { path: "wide.txt" },
    ];
    expect((await reading(files, calls)).results).toEqual([
      "2\n3\n[Lines 2-3. There is more: continue with offset 4.]",
      "The file has only 4 lines.",
      "the end",
      expect.stringMatching(/^x+ \[\.\.\. 39 KB more on this line/),
    ]);
  });

  test("lists a folder, decodes other encodings, and refuses what it cannot show", async () => {
    const place = workspace({
      "d/a": "",
      "d/e/f": "",
      old: latin1("café"),
      wide: Buffer.from("\ufeffhé", "utf16le"),
      blob: Buffer.of(1, 0, 2),
      "p.png": PNG,
    });
    execFileSync("mkfifo", [place.path("pipe")]);
    const calls = ["d", "old", "wide", "d/a", "blob", "pipe", "p.png", "absent"].map((path) => ({ path }));
    const { results } = await reading(undefined, calls, { place });
    expect(results.slice(0, 4)).toEqual(["a\ne/", "café", "hé", "(empty)"]);
    expect(results.slice(4).join("\n")).toMatch(
      /binary file of 3 bytes.*\n.*not a regular file.*\n.*cannot see images.*\n.*absent: no such file/,
    );
  });

  test("shows an image to a model that can see", async () => {
    const run = await reading({ "shot.dat": PNG }, [{ path: "shot.dat" }], { flags: ["--set", "images=on"] });
    expect(JSON.stringify(run.model.requests[1].body)).toContain(`data:image/png;base64,${PNG.toString("base64")}`);
  });
});

describe.each(["rg", "git"])("search with %s", (program) => {
  test.skipIf(!findProgram(program))("finds lines and files, and skips ignored ones", async () => {
    const place = workspace({
      ".gitignore": "out/\n",
      "b.py": "x\nneedle 1\n",
      "src/a.ts": "needle 22\n",
      "out/c.ts": "needle 3\n",
    });
    const bin = join(place.home, "bin");
    mkdirSync(bin);
    symlinkSync(findProgram(program), join(bin, program));
    const calls = [
      { pattern: "needle \\d+" },
      { glob: "*.ts" },
      { pattern: "needle", path: "src" },
      { pattern: "-absent" },
      { pattern: "(" },
    ];
    const { results } = await runTask([...calls.map((args) => call("search", args)), "Done."], {
      place,
      env: { PATH: bin },
    });
    expect(results).toEqual([
      "b.py:2:needle 1\nsrc/a.ts:1:needle 22",
      "src/a.ts",
      "src/a.ts:1:needle 22",
      "No matches.",
      expect.stringMatching(/unclosed|parenthesis/),
    ]);
  });
});
