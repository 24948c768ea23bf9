import { randomUUID } from "node:crypto";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import {
  type CallToolResult,
  type Tool as McpTool,
  ToolListChangedNotificationSchema,
} from "@modelcontextprotocol/sdk/types.js";
import { messageOf } from "../../platform/errors.ts";
import { httpFetch } from "../../platform/http.ts";
import { cruxVersion } from "../../platform/installation.ts";
import { killTree, markedEnvironment } from "../../platform/process-tree.ts";
import type { Tool, ToolResult } from "../tools/tool.ts";
import { commands } from "../tools/wording.ts";
import type { Workbench } from "../tools/workbench.ts";
import { type McpServer, withVariables } from "./config.ts";

const START_TIMEOUT_MS = 60_000;
const MAX_TOOL_NAME_LENGTH = 64;
const MAX_PAGES = 50;
const NO_TIMEOUT_MS = 2 ** 31 - 1;

export interface McpHost {
  workspace: string;
  env: NodeJS.ProcessEnv;
  warn(text: string): void;
  onToolsChanged(): void;
}

/** One MCP server. Connecting happens in the background, and a failure is only a warning. */
export class McpConnection {
  /** Settles, and never rejects, once the server has listed its tools or failed. */
  readonly ready: Promise<void>;
  readonly #name: string;
  readonly #host: McpHost;
  readonly #client = new Client({ name: "crux", version: cruxVersion() });
  readonly #mark = randomUUID();
  #listed: McpTool[] = [];
  #lastWords = "";
  #isClosed = false;

  constructor(name: string, server: McpServer, host: McpHost) {
    this.#name = name;
    this.#host = host;
    this.ready = this.#connect(server).catch((error: unknown) => this.#report(messageOf(error)));
  }

  tools(bench: Workbench): Tool[] {
    return this.#listed.map((listed) => {
      const name = `mcp__${this.#name}__${listed.name}`.replace(/[^\w-]/g, "_").slice(0, MAX_TOOL_NAME_LENGTH);
      return {
        name,
        description: listed.description ?? listed.name,
        parameters: { properties: {}, ...listed.inputSchema },
        // The server checks its own arguments.
        fault: () => undefined,
        run: async (args, { signal }) => {
          if (!listed.annotations?.readOnlyHint) await bench.permissions.checkOutsideTool(name, args, signal);
          const options = { signal, timeout: bench.commandTimeoutMs || NO_TIMEOUT_MS };
          const result = await this.#client.callTool({ name: listed.name, arguments: args }, undefined, options);
          return toToolResult(result as CallToolResult, bench.seesImages);
        },
      };
    });
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    const closing = this.#client.close();
    // The SDK waits seconds for a server that hangs, and leaves that server's children running.
    await Promise.race([closing, new Promise((resolve) => setTimeout(resolve, 300).unref())]);
    killTree({ mark: this.#mark });
    await closing;
  }

  async #connect(server: McpServer): Promise<void> {
    await this.#client.connect(this.#transport(withVariables(server, process.env)), { timeout: START_TIMEOUT_MS });
    this.#client.onclose = () => this.#report("it stopped");
    this.#client.setNotificationHandler(ToolListChangedNotificationSchema, () => this.#list());
    if (this.#client.getServerCapabilities()?.tools) await this.#list();
  }

  #transport({ type, command, args, env, url = "", headers }: McpServer): Transport {
    if (!command) {
      const options = { requestInit: { headers }, fetch: httpFetch };
      return type === "sse"
        ? new SSEClientTransport(new URL(url), options)
        : new StreamableHTTPClientTransport(new URL(url), options);
    }
    const environment = markedEnvironment({ ...this.#host.env, ...env }, this.#mark) as Record<string, string>;
    const transport = new StdioClientTransport({
      command,
      args,
      env: environment,
      cwd: this.#host.workspace,
      stderr: "pipe",
    });
    transport.stderr?.on("data", (chunk) => {
      this.#lastWords = (this.#lastWords + String(chunk)).slice(-300);
    });
    return transport;
  }

  async #list(): Promise<void> {
    const tools: McpTool[] = [];
    for (let page = 0, cursor: string | undefined; page === 0 || (cursor && page < MAX_PAGES); page++) {
      const answer = await this.#client.listTools(cursor ? { cursor } : undefined, { timeout: START_TIMEOUT_MS });
      tools.push(...answer.tools);
      cursor = answer.nextCursor;
    }
    this.#listed = tools;
    this.#host.onToolsChanged();
  }

  #report(cause: string): void {
    if (!this.#isClosed)
      this.#host.warn(`The MCP server "${this.#name}" is not available: ${cause}. ${this.#lastWords}`.trim());
  }
}

function toToolResult({ content, structuredContent, isError }: CallToolResult, seesImages: boolean): ToolResult {
  const isShown = (mimeType: string): boolean => seesImages && /^image\/(png|jpeg|gif|webp)$/.test(mimeType);
  const images = content.flatMap((part) =>
    part.type === "image" && isShown(part.mimeType) ? [{ mimeType: part.mimeType, base64: part.data }] : [],
  );
  const texts = content.map((part) => {
    if (part.type === "text") return part.text;
    if (part.type === "resource") return "text" in part.resource ? part.resource.text : part.resource.uri;
    return part.type === "resource_link" ? part.uri : `[${part.mimeType}]`;
  });
  const text = texts.join("\n") || (structuredContent ? JSON.stringify(structuredContent) : commands.noOutput);
  return { text, isError: isError ?? false, ...(images.length > 0 && { images }) };
}
