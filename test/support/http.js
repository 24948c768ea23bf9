import { createServer } from "node:http";
import { onTestFinished } from "vitest";

/** Serves `handler` on loopback until the test ends, and gives its origin. */
export async function serve(handler, host = "127.0.0.1") {
  const server = createServer(handler);
  await new Promise((resolve) => server.listen(0, host, resolve));
  onTestFinished(() => server.close().closeAllConnections());
  return `http://${host}:${server.address().port}`;
}
