import type { Model, ModelChoice } from "./model.ts";

export interface ConnectOptions {
  signal?: AbortSignal | undefined;
}

/** `hf:owner/repo`, `owner/repo:Q4_K_M`, or the address of the repository's page. */
const HUB_PREFIX = /^(hf:|(https:\/\/)?(hf|huggingface)\.co\/)/;
const HUB_NAME = /^[\w.-]+\/[\w.-]+(:[\w.-]+)?$/;

/** Opens the model that the user chose. Each kind is loaded only when it is used, as all are large. */
export async function connect(choice: ModelChoice, { signal }: ConnectOptions = {}): Promise<Model> {
  const { model: name, baseUrl } = choice;
  if (baseUrl) return (await import("./endpoint.ts")).connectToEndpoint(baseUrl, choice, signal);

  if (name !== undefined && name !== "embedded" && !HUB_PREFIX.test(name) && !/\.gguf$/i.test(name)) {
    const { connectToProvider, namesProvider, unknownModel } = await import("./catalogue.ts");
    if (namesProvider(name)) return connectToProvider(name, choice);
    if (!HUB_NAME.test(name)) throw unknownModel(name);
  }
  const { openEmbedded } = await import("./embedded/open.ts");
  if (name === undefined || name === "embedded") return openEmbedded({ kind: "default" }, choice, signal);
  const isFile = !HUB_PREFIX.test(name) && /\.gguf$/i.test(name);
  return openEmbedded(
    isFile ? { kind: "file", path: name } : { kind: "hub", name: name.replace(HUB_PREFIX, "") },
    choice,
    signal,
  );
}

/** Whether the name says by itself where the model is, so that it needs no base URL. */
export async function isSelfContained(name: string): Promise<boolean> {
  if (name === "embedded" || HUB_PREFIX.test(name) || /\.gguf$/i.test(name)) return true;
  return name.includes("/") && (await import("./catalogue.ts")).isCatalogued(name);
}
