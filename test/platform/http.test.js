import { expect, test } from "vitest";
import { httpFetch } from "../../src/platform/http.ts";
import { useScratchHome } from "../support/home.js";
import { serve } from "../support/http.js";

test("requests go through the configured proxy, except to this machine", async () => {
  const proxy = await serve((request, response) => response.end(`proxied ${request.url}`));
  const local = await serve((_, response) => response.end("direct"));
  useScratchHome({ http_proxy: proxy, HTTP_PROXY: proxy, no_proxy: "", NO_PROXY: "" });
  expect(await (await httpFetch("http://model.invalid/v1")).text()).toBe("proxied http://model.invalid/v1");
  expect(await (await httpFetch(local)).text()).toBe("direct");
});

test("a connection is used again, and an abort ends a body that is still arriving", async () => {
  const ports = new Set();
  const origin = await serve((request, response) => {
    ports.add(request.socket.remotePort);
    if (request.url === "/endless") response.write("some");
    else response.end("all");
  });
  for (let request = 0; request < 3; request++) await (await httpFetch(origin)).text();
  expect(ports.size).toBe(1);

  const controller = new AbortController();
  const body = (await httpFetch(`${origin}/endless`, { signal: controller.signal })).text();
  controller.abort(new Error("enough"));
  await expect(body).rejects.toThrow("enough");
});

test("a kept connection that the server has dropped is replaced, but a new one that fails is an error", async () => {
  const used = new WeakSet();
  const origin = await serve(({ socket, url }, response) => {
    if (used.has(socket) || url === "/broken") socket.destroy();
    else response.end("fine");
    used.add(socket);
  });
  for (let request = 0; request < 3; request++) expect(await (await httpFetch(origin)).text()).toBe("fine");
  await expect(httpFetch(`${origin}/broken`)).rejects.toThrow(/hang up/);
});
