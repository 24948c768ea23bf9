import { createHash, randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { chooseGguf } from "../../src/models/embedded/hub.ts";
import { defaultsFor, defaultWeights, hubWeights } from "../../src/models/embedded/weights.ts";
import { divertNotes } from "../../src/platform/terminal.ts";
import { useScratchHome } from "../support/home.js";
import { serve } from "../support/http.js";

const WEIGHTS = randomBytes(300_000);
const FILE = {
  type: "file",
  path: "model-Q4_K_M.gguf",
  size: WEIGHTS.length,
  lfs: { oid: createHash("sha256").update(WEIGHTS).digest("hex") },
};

/** A model hub that holds one repository, and sends files from another origin as the real one does. */
async function hub(repository, send, files = [FILE]) {
  const seen = { ranges: [], keysAtStorage: [], notes: [], progress: [] };
  const storage = await serve((request, response) => {
    seen.keysAtStorage.push(request.headers.authorization);
    const start = Number(/\d+/.exec(request.headers.range ?? "0")[0]);
    seen.ranges.push(start);
    send(response, start, seen.ranges.length);
  });
  const origin = await serve((request, response) => {
    if (!request.url.includes(repository)) response.writeHead(403).end();
    else if (request.url.startsWith("/api/")) response.end(JSON.stringify(files));
    else response.writeHead(302, { location: storage }).end();
  });
  useScratchHome({ HF_ENDPOINT: origin, HF_TOKEN: "hf_secret" });
  divertNotes({ note: (text) => seen.notes.push(text), progress: (text) => seen.progress.push(text) });
  return seen;
}

const sendRest = (response, start) => response.writeHead(start ? 206 : 200).end(WEIGHTS.subarray(start));
function sendSome(response, start) {
  response.writeHead(start ? 206 : 200, { "content-length": WEIGHTS.length - start });
  response.write(WEIGHTS.subarray(start, start + 100_000), () => setTimeout(() => response.destroy(), 200));
}

test("a download is announced with its size, shows progress, carries on after breaks, and is then kept", async () => {
  const seen = await hub("a/b", (response, start, attempt) => (attempt < 3 ? sendSome : sendRest)(response, start));
  expect(readFileSync(await hubWeights("a/b")).equals(WEIGHTS)).toBe(true);
  expect(seen.notes).toEqual([expect.stringMatching(/^Downloading a\/b \(300 KB\)/)]);
  expect(seen.progress).toContain("model-Q4_K_M.gguf: 300 KB of 300 KB (100%)");
  expect(seen.ranges).toEqual([0, 100_000, 200_000]);
  expect(seen.keysAtStorage).toEqual([undefined, undefined, undefined]);

  vi.stubEnv("CRUX_OFFLINE", "1");
  await hubWeights("a/b");
  await expect(hubWeights("a/b:Q8_0")).rejects.toThrow(/--offline forbids/);
  expect(seen.ranges).toHaveLength(3);
});

test("one that failed carries on in a later run, even from a server that ignores the range", async () => {
  const answers = [sendSome, (response) => response.writeHead(403).end(), (response) => sendRest(response, 0)];
  const seen = await hub("a/b", (response, start, attempt) => answers[attempt - 1](response, start));
  await expect(hubWeights("a/b")).rejects.toThrow(/Could not fetch a\/b: .* answered 403/);
  expect(readFileSync(await hubWeights("a/b")).equals(WEIGHTS)).toBe(true);
  expect(seen.ranges).toEqual([0, 100_000, 100_000]);
});

test("damaged bytes are discarded", async () => {
  await hub("a/b", (response) => response.end(randomBytes(WEIGHTS.length)));
  await expect(hubWeights("a/b")).rejects.toThrow(/arrived damaged/);
});

test("a model that cannot be converted is refused before its weights are fetched", async () => {
  const seen = await hub("a/b", sendRest, [{ ...FILE, path: "model.safetensors" }]);
  await expect(hubWeights("a/b")).rejects.toThrow(/has no GGUF file/);
  expect(seen.ranges).toEqual([]);
});

test("the default fits the memory, and falls back with a word on how to do better", async () => {
  expect([64e9, 16e9, 8e9, 1e9].map((memory) => /[\d.]+[Bm]\b/.exec(defaultsFor(memory)[0])[0])).toEqual([
    "35B",
    "9B",
    "4B",
    "350m",
  ]);
  const [smallest] = defaultsFor(0);
  const seen = await hub(smallest, sendRest);
  expect((await defaultWeights()).name).toBe(smallest);
  expect(seen.notes.join("\n")).toMatch(/answered 403.*Falling back to a smaller model.*is a fallback.*--base-url/s);
});

test("the file is chosen by its quantisation, with all its parts", () => {
  const files = [
    "mmproj-Q4_K_M.gguf",
    "m-UD-Q4_K_M.gguf",
    "m.Q4_K_M.gguf",
    "m-IQ4_0.gguf",
    "Q8_0/m-Q8_0-00002-of-00002.gguf",
    "Q8_0/m-Q8_0-00001-of-00002.gguf",
  ].map((path) => ({ path }));
  const chosen = (tag) => chooseGguf(files, tag).map(({ path }) => path);
  expect(chosen()).toEqual(["m.Q4_K_M.gguf"]);
  expect(chosen("q8_0")).toEqual(["Q8_0/m-Q8_0-00001-of-00002.gguf", "Q8_0/m-Q8_0-00002-of-00002.gguf"]);
  expect(() => chosen("Q4_0")).toThrow(/no Q4_0 file, only/);
});
