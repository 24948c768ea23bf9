import { parentPort } from "node:worker_threads";
import { extract, type Source } from "./extraction.ts";

parentPort?.on("message", async (batch: Source[]) => {
  const results = [];
  for (const source of batch) results.push(await extract(source));
  parentPort?.postMessage(results);
});
