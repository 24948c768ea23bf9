import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, onTestFinished } from "vitest";
import { CRUX } from "../support/crux.js";
import { SECRET } from "./projects.js";

/** The official client, connected to the real server. Whatever comes back is checked for holdouts. */
export async function connect({ root, env }, flags = ["--authorize"]) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [CRUX, "objective", "mcp", ...flags], cwd: root, env }),
  );
  onTestFinished(() => client.close());
  const checked = (text) => {
    expect(text).not.toMatch(SECRET);
    return text;
  };
  return {
    client,
    async call(name, args = {}, options = {}) {
      const { content } = await client.callTool({ name: `crucis_${name}`, arguments: args }, undefined, {
        timeout: 600_000,
        ...options,
      });
      return JSON.parse(checked(content[0].text));
    },
    read: async (address) => checked((await client.readResource({ uri: `crucis://${address}` })).contents[0].text),
  };
}
