import { statSync } from "node:fs";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { expect, test } from "vitest";
import { catalogue, fullName, variablesReadBy } from "../../src/models/catalogue.ts";
import { KEY_VARIABLE } from "../../src/models/secrets.ts";
import { eventsIn, sessionFiles } from "../support/agent.js";
import { workspace } from "../support/crux.js";
import { serve } from "../support/http.js";

const KEY = "sk-test-0123456789abcdef";
const firstModel = (provider, api) => fullName(catalogue.getModels(provider).find((model) => model.api === api));

function anthropicReply(response, blocks, stop_reason) {
  const send = (type, fields) => response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`);
  response.writeHead(200, { "content-type": "text/event-stream" });
  send("message_start", {
    message: { id: "m", role: "assistant", content: [], usage: { input_tokens: 100_000, output_tokens: 0 } },
  });
  for (const [index, [content_block, ...deltas]] of blocks.entries()) {
    send("content_block_start", { index, content_block });
    for (const delta of deltas) send("content_block_delta", { index, delta });
    send("content_block_stop", { index });
  }
  send("message_delta", { delta: { stop_reason }, usage: { output_tokens: 10_000 } });
  send("message_stop", {});
  response.end();
}

test("a hosted model is priced from the catalogue, uses a saved login, and gets its signed reasoning back after a resume", async () => {
  const requests = [];
  const origin = await serve(async (request, response) => {
    if (requests.push({ key: request.headers["x-api-key"], ...(await json(request)) }) > 1) {
      return anthropicReply(
        response,
        [
          [
            { type: "text", text: "" },
            { type: "text_delta", text: "Done." },
          ],
        ],
        "end_turn",
      );
    }
    const thinking = [
      { type: "thinking", thinking: "" },
      { type: "thinking_delta", thinking: "Look." },
      { type: "signature_delta", signature: "SIGNED" },
    ];
    const tool = [
      { type: "tool_use", id: "toolu_1", name: "bash", input: {} },
      { type: "input_json_delta", partial_json: '{"command": "echo hi"}' },
    ];
    anthropicReply(response, [thinking, tool], "tool_use");
  });
  const place = workspace();
  const env = { ANTHROPIC_BASE_URL: origin };
  const run = ["run", "Go.", "--model", "anthropic/claude-sonnet-4-6", "--max-cost", "0.1"];
  expect((await place.crux(run, { env })).stderr).toMatch(
    /no API key for anthropic\. Set ANTHROPIC_API_KEY, or run "crux login anthropic"/,
  );

  await place.crux(["login", "anthropic"], { input: `${KEY}\n` });
  expect(statSync(join(place.home, ".config/crux/credentials.json")).mode & 0o777).toBe(0o600);
  expect((await place.crux(run, { env })).stderr).toContain("having spent $0.4500");
  expect((await place.crux(["resume"], { env })).stdout).toBe("Done.\n");
  expect(requests[1]).toMatchObject({ key: KEY, max_tokens: 16_384 });
  expect(requests[1].messages[1].content).toMatchObject([
    { type: "thinking", signature: "SIGNED" },
    { type: "tool_use", id: "toolu_1" },
  ]);
  expect(JSON.stringify(eventsIn(sessionFiles(place)[0]))).not.toContain(KEY);

  await place.crux(["logout", "anthropic"]);
  expect((await place.crux(["models"])).stdout).toBe("");
});

test.each([
  ["openai", "openai-responses", { OPENAI_API_KEY: KEY }],
  ["groq", "openai-completions", { GROQ_API_KEY: KEY }],
  ["anthropic", "anthropic-messages", { ANTHROPIC_API_KEY: KEY }],
  ["google", undefined, { GEMINI_API_KEY: KEY }],
  ["mistral", "mistral-conversations", { MISTRAL_API_KEY: KEY }],
  [
    "amazon-bedrock",
    "bedrock-converse-stream",
    { AWS_BEARER_TOKEN_BEDROCK: KEY, AWS_BEDROCK_FORCE_HTTP1: "1", AWS_EC2_METADATA_DISABLED: "true" },
  ],
])(
  "%s is retried after a 503, and not after a 401",
  async (provider, api = catalogue.getModels(provider)[0].api, keys = {}) => {
    const statuses = [503, 401];
    const origin = await serve((_, response) => {
      const status = statuses.shift() ?? 500;
      const message = status === 401 ? "Invalid API key" : "Service unavailable";
      response
        .writeHead(status, { "content-type": "application/json" })
        .end(JSON.stringify({ message, error: { message } }));
    });
    const env = { ...keys, [`${provider.toUpperCase().replace("-", "_")}_BASE_URL`]: origin };
    const { code, stderr } = await workspace().crux(["run", "Go.", "--model", firstModel(provider, api)], { env });
    expect({ code, statuses }).toEqual({ code: 1, statuses: [] });
    expect(stderr).toMatch(/^crux: The API key was refused/m);
  },
);

test("every variable from which a provider takes a key is kept from commands", async () => {
  const read = (await Promise.all(catalogue.getProviders().map(variablesReadBy))).flat();
  const keys = read.filter((name) => /(KEY|TOKEN|TOKEN_BEDROCK)$/.test(name));
  expect(keys.length).toBeGreaterThan(30);
  expect(keys.filter((name) => !KEY_VARIABLE.test(name) && !name.startsWith("AWS_SE"))).toEqual([]);
});
