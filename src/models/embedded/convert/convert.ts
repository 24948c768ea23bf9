// Small models are often published without a GGUF file, and llama.cpp's own converter needs Python and PyTorch.
import { createWriteStream, readdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import * as v from "valibot";
import { CruxError } from "../../../platform/errors.ts";
import { ifExists, readText } from "../../../platform/files.ts";
import { forLlamaCpp, ModelConfig, modelMetadata } from "./architecture.ts";
import { encodeHeader, encodeTensor } from "./gguf.ts";
import { listTensors } from "./safetensors.ts";
import { Tokenizer, TokenizerConfig, tokenizerMetadata } from "./tokenizer.ts";

function unsupported(): never {
  throw new CruxError(
    "it has no GGUF file, and Crux converts only dense Granite and SmolLM2 chat models; name a GGUF repository",
  );
}

/** Checks from its settings that the model in `folder` can be converted, and gives the function that does it. */
export function planConversion(folder: string): (target: string, signal?: AbortSignal) => Promise<void> {
  const text = (name: string): string | undefined => ifExists(() => readText(join(folder, name)));
  function settings<Schema extends v.GenericSchema>(name: string, schema: Schema): v.InferOutput<Schema> {
    const result = v.safeParse(v.pipe(v.string(), v.parseJson(), schema), text(name));
    return result.success ? result.output : unsupported();
  }
  const config = settings("config.json", ModelConfig);
  const tokenizerConfig = settings("tokenizer_config.json", TokenizerConfig);
  tokenizerConfig.chat_template ??= text("chat_template.jinja");
  const tokenizer =
    tokenizerMetadata(settings("tokenizer.json", Tokenizer), tokenizerConfig, config.vocab_size) ?? unsupported();

  return async (target, signal) => {
    const files = readdirSync(folder).filter((name) => name.endsWith(".safetensors"));
    const stored = (await Promise.all(files.map((name) => listTensors(join(folder, name))))).flat();
    const tensors = stored.flatMap((tensor) => forLlamaCpp(tensor, config) ?? unsupported());
    async function* content(): AsyncGenerator<Buffer> {
      yield encodeHeader({ ...modelMetadata(config), ...tokenizer }, tensors);
      for (const tensor of tensors) yield encodeTensor(tensor, await tensor.read());
    }
    await pipeline(content, createWriteStream(`${target}.partial`), { signal });
    renameSync(`${target}.partial`, target);
  };
}
