import { onTestFinished } from "vitest";
import { startModelServer } from "./model-server.js";

export { bash, call } from "./model-server.js";

/** A scripted model server that closes when the test ends. */
export async function scriptedModel(script, options) {
  const server = await startModelServer(script, options);
  onTestFinished(server.close);
  return server;
}
