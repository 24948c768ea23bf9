import { join } from "node:path";
import * as v from "valibot";
import { download } from "../../platform/download.ts";
import { CruxError } from "../../platform/errors.ts";
import { httpFetch } from "../../platform/http.ts";

const LISTING_TIMEOUT_MS = 30_000;
/** The usual balance of size and quality first. */
const PREFERRED_QUANTISATIONS = ["Q4_K_M", "Q4_K_S", "Q5_K_M", "MXFP4", "Q4_0", "Q8_0"];

const Listing = v.array(
  v.object({
    type: v.string(),
    path: v.pipe(
      v.string(),
      v.check((path) => !path.split(/[/\\]/).includes("..")),
    ),
    size: v.number(),
    lfs: v.optional(v.object({ oid: v.string() })),
  }),
);
export type HubFile = v.InferOutput<typeof Listing>[number];

const hub = (): string => (process.env.HF_ENDPOINT || "https://huggingface.co").replace(/\/+$/, "");
const headers = (): Record<string, string> =>
  process.env.HF_TOKEN ? { authorization: `Bearer ${process.env.HF_TOKEN}` } : {};

export async function listRepository(repository: string, signal?: AbortSignal): Promise<HubFile[]> {
  const timeout = AbortSignal.timeout(LISTING_TIMEOUT_MS);
  const response = await httpFetch(`${hub()}/api/models/${repository}/tree/main?recursive=true`, {
    headers: headers(),
    signal: signal ? AbortSignal.any([signal, timeout]) : timeout,
  });
  if (!response.ok) {
    throw new CruxError(
      `Hugging Face answered ${response.status}; the name may be wrong, or the model may need HF_TOKEN`,
    );
  }
  return v.parse(Listing, await response.json()).filter(({ type }) => type === "file");
}

/** One GGUF model's files, in order: a large model comes in several. Empty if the repository has none. */
export function chooseGguf(files: readonly HubFile[], quantisation: string | undefined): HubFile[] {
  const weights = files.filter(({ path }) => /\.gguf$/i.test(path) && !/mmproj|imatrix/i.test(path));
  const nameOf = ({ path }: HubFile): string => path.replace(/(-\d{5}-of-\d{5})?\.gguf$/i, "");
  // The shortest name, so that Q4_K_M does not pick a variant such as UD-Q4_K_M over the plain one.
  const withTag = (tag: string): HubFile | undefined =>
    weights
      .filter((file) =>
        `-${nameOf(file)}`
          .toUpperCase()
          .replace(/[./]/g, "-")
          .endsWith(`-${tag.toUpperCase().replace(/[./]/g, "-")}`),
      )
      .sort((a, b) => a.path.length - b.path.length)[0];

  const chosen = quantisation
    ? withTag(quantisation)
    : (PREFERRED_QUANTISATIONS.map(withTag).find(Boolean) ?? weights[0]);
  if (!chosen && weights.length) {
    throw new CruxError(`it has no ${quantisation} file, only ${[...new Set(weights.map(nameOf))].join(", ")}`);
  }
  return weights
    .filter((file) => chosen && nameOf(file) === nameOf(chosen))
    .sort((a, b) => a.path.localeCompare(b.path));
}

export async function downloadFiles(
  repository: string,
  files: readonly HubFile[],
  folder: string,
  signal?: AbortSignal,
): Promise<void> {
  for (const { path, size, lfs } of files) {
    const url = `${hub()}/${repository}/resolve/main/${path.split("/").map(encodeURIComponent).join("/")}`;
    await download({ url, size, headers: headers(), sha256: lfs?.oid }, join(folder, path), signal);
  }
}
