import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, utimesSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { workspace } from "../support/crux.js";
import { scratchFolder } from "../support/scratch.js";
import { hasBubblewrap } from "./harbor.js";

test.skipIf(!hasBubblewrap)(
  "a bundle runs in a file system that holds nothing else, and old ones are removed",
  async () => {
    const place = workspace({ "home/cache/bundles/000000000000/file": "" });
    utimesSync(place.path("home/cache/bundles/000000000000"), 1, 1);
    const { stdout } = await place.crux(["eval", "bundle", "--json"], { env: { CRUX_HOME: place.path("home") } });
    const { folder, checksum } = JSON.parse(stdout);
    const loader = readdirSync(join(folder, "runtime/lib")).find((name) => name.startsWith("ld-"));
    const node = [`/b/runtime/lib/${loader}`, "--library-path", "/b/runtime/lib", "/b/runtime/lib/node"];
    const empty = ["--unshare-all", "--clearenv", "--ro-bind", folder, "/b", "--proc", "/proc", "--dev", "/dev"];
    const printed = execFileSync("bwrap", [...empty, ...node, "/b/crux/bin/crux.js", "eval", "bundle", "--checksum"]);
    expect(String(printed)).toBe(`${checksum}\n`);
    expect(existsSync(place.path("home/cache/bundles/000000000000"))).toBe(false);
  },
);

test("a bundle for another processor gets its own Node, checked, and its own native packages", async () => {
  const arch = process.arch === "arm64" ? "x64" : "arm64";
  const id = `node-${process.version}-linux-${arch}`;
  const archive = execFileSync("tar", ["-cz", id], { cwd: scratchFolder({ [`${id}/bin/node`]: "a foreign node" }) });
  let sum = "0".repeat(64);
  const mirror = createServer(({ url }, response) =>
    response.end(url.endsWith(".txt") ? `${sum}  ${id}.tar.gz\n` : archive),
  );
  await new Promise((resolve) => mirror.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => mirror.close());
  const place = workspace();
  const bundle = () =>
    place.crux(["eval", "bundle", "--arch", arch], {
      env: { NODEJS_ORG_MIRROR: `http://127.0.0.1:${mirror.address().port}` },
    });

  expect(await bundle()).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/does not match its published checksum/),
  });
  sum = createHash("sha256").update(archive).digest("hex");
  const folder = (await bundle()).stdout.trim();
  expect(readFileSync(join(folder, "runtime/node"), "utf8")).toBe("a foreign node");
  expect(readdirSync(join(folder, "crux/node_modules/@typescript"))).toEqual([`typescript-linux-${arch}`]);
});
