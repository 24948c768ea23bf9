import { once } from "node:events";
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { workerPath } from "../../platform/installation.ts";
import type { Extracted, Source } from "./extraction.ts";

/** A worker takes about as long to start as this much source takes to parse. */
const BYTES_PER_WORKER = 400_000;
const BATCH_BYTES = 100_000;

function* batchesOf(sources: readonly Source[]): Generator<Source[]> {
  let batch: Source[] = [];
  let bytes = 0;
  // Largest first, so that no worker is left with a long file when the others have finished.
  for (const source of sources.toSorted((a, b) => b.content.length - a.content.length)) {
    // A small buffer is a view of a shared pool, all of which would be copied to the worker.
    batch.push({ path: source.path, content: new Uint8Array(source.content) });
    bytes += source.content.length;
    if (bytes < BATCH_BYTES) continue;
    yield batch;
    [batch, bytes] = [[], 0];
  }
  if (batch.length) yield batch;
}

/** Extracts every source: on all cores when there is enough of it, and otherwise on this thread. */
export async function extractAll(sources: readonly Source[], receive: (result: Extracted) => void): Promise<void> {
  const bytes = sources.reduce((sum, { content }) => sum + content.length, 0);
  const workerCount = Math.min(availableParallelism(), Math.floor(bytes / BYTES_PER_WORKER), sources.length);
  if (workerCount < 2) {
    const { extract } = await import("./extraction.ts");
    for (const source of sources) receive(await extract(source));
    return;
  }

  const batches = batchesOf(sources);
  // A young generation that holds a whole file's tree spares most of the collector's copying.
  const options = { resourceLimits: { maxYoungGenerationSizeMb: 96 }, execArgv: [] };
  const workers = Array.from({ length: workerCount }, () => new Worker(workerPath("extract"), options));
  const drain = async (worker: Worker): Promise<void> => {
    for (const batch of batches) {
      worker.postMessage(batch);
      const [results] = (await once(worker, "message")) as [Extracted[]];
      for (const result of results) receive(result);
    }
  };
  try {
    await Promise.all(workers.map(drain));
  } finally {
    for (const worker of workers) void worker.terminate();
  }
}
