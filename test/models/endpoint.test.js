import { expect, test } from "vitest";
import { connect } from "../../src/models/connect.ts";
import { useScratchHome } from "../support/home.js";
import { scriptedModel } from "../support/model.js";

const listing = (fields) => ({ "/v1/models": { data: [{ id: "scripted", ...fields }] } });
const REQUEST = { system: "", messages: [{ role: "user", text: "Hi" }], tools: [], maxOutput: 10 };
const complete = (model) => model.complete(REQUEST, { signal: new AbortController().signal, onDelta() {} });

test.each([
  ["vLLM and SGLang", listing({ max_model_len: 40_960 }), 40_960],
  ["a gateway", listing({ context_length: 64_000 }), 64_000],
  [
    "llama.cpp",
    {
      ...listing({ meta: { n_ctx_train: 262_144 } }),
      "/props?model=scripted": { default_generation_settings: { n_ctx: 8192 } },
    },
    8192,
  ],
  [
    "Ollama",
    {
      "/api/ps": {
        models: [
          { name: "other", context_length: 1 },
          { name: "scripted:latest", context_length: 4096 },
        ],
      },
    },
    4096,
  ],
  [
    "LM Studio",
    { "/api/v0/models": { data: [{ id: "scripted", max_context_length: 131_072, loaded_context_length: 16_384 }] } },
    16_384,
  ],
  ["a server that does not say", listing({ max_model_len: null }), undefined],
])("the window of %s is read", async (_, routes, window) => {
  useScratchHome();
  const { url } = await scriptedModel([], { routes });
  expect(await connect({ baseUrl: `${url}/` })).toMatchObject({ name: "scripted", window });
});

test("a model that loads on its first request has its window read after that", async () => {
  useScratchHome();
  const loaded = { models: [] };
  const load = () => {
    loaded.models.push({ name: "scripted", context_length: 4096 });
    return "Hello.";
  };
  const model = await connect({ baseUrl: (await scriptedModel([load], { routes: { "/api/ps": loaded } })).url });
  expect(model.window).toBeUndefined();
  await complete(model);
  expect(model.window).toBe(4096);
});

test("nothing is asked that the user has already said, and several models need a choice", async () => {
  useScratchHome();
  const server = await scriptedModel([], { routes: { "/v1/models": { data: [{ id: "a" }, { id: "b" }] } } });
  await connect({ baseUrl: server.url, model: "a", contextWindow: 9000 });
  expect(server.visited).toEqual([]);
  await expect(connect({ baseUrl: server.url })).rejects.toThrow(/Choose one with --model: a, b/);
});

test.each([
  ["<think>\nPlan.\n</think>\n\nAnswer.", "Plan.", "Answer."],
  ["Plan.\n</think>\n\nAnswer.", "Plan.", "Answer."],
  ["<think>Never finished", "Never finished", ""],
  ["Use the `<think>` tag, then\n</think>\n", "", "Use the `<think>` tag, then\n</think>\n"],
])("in %j the reasoning is %j", async (written, reasoning, text) => {
  useScratchHome();
  const model = await connect({ baseUrl: (await scriptedModel([written])).url });
  expect(await complete(model)).toMatchObject({ reasoning, text });
});
