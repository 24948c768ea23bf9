import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import type { RequestHandlerExtra } from "@modelcontextprotocol/sdk/shared/protocol.js";
import type { CallToolResult, ServerNotification, ServerRequest } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import { messageOf, UsageError } from "../../platform/errors.ts";
import { cruxVersion } from "../../platform/installation.ts";
import { OBJECTIVE_FILE } from "../project.ts";
import { WORKFLOWS } from "../prompts.ts";
import { type Host, type Places, projectFor } from "./access.ts";
import { pipelineTools } from "./pipeline-tools.ts";
import { registerResources } from "./resources.ts";
import { stepTools } from "./step-tools.ts";
import type { Tool } from "./tool.ts";

/** Clients give up on a call that is silent for a minute, and one reply of a model can take longer. */
const HEARTBEAT_MS = 10_000;

type Request = RequestHandlerExtra<ServerRequest, ServerNotification>;

/** Serves until the client goes away or `signal` aborts. Either cancels the calls that are running. */
export async function serve(host: Host, signal: AbortSignal): Promise<void> {
  const server = new McpServer({ name: "crucis", version: cruxVersion() });
  for (const [name, tool] of Object.entries({ ...pipelineTools, ...stepTools })) {
    const { description, input: inputSchema, isReadOnly: readOnlyHint = false } = tool;
    server.registerTool(
      `crucis_${name}`,
      { description, inputSchema, annotations: { readOnlyHint } },
      (args, request) => callTool(host, tool, args, request),
    );
  }
  registerResources(server, host);
  registerPrompts(server);

  await server.connect(new StdioServerTransport());
  await new Promise((resolve) => {
    process.stdin.once("end", resolve);
    signal.addEventListener("abort", resolve);
  });
  await server.close();
}

async function callTool(host: Host, tool: Tool, args: Places, request: Request): Promise<CallToolResult> {
  const progressToken = request._meta?.progressToken;
  let [progress, message] = [0, "working"];
  const onProgress = (text = message): void => {
    message = text;
    if (progressToken === undefined) return;
    const params = { progressToken, progress: ++progress, message };
    // A client that has gone cancels the call, which is how that is dealt with.
    request.sendNotification({ method: "notifications/progress", params }).catch(() => {});
  };
  const heartbeat = setInterval(onProgress, HEARTBEAT_MS);
  const asResult = (data: object): CallToolResult => ({
    content: [{ type: "text", text: JSON.stringify(data) }],
    structuredContent: { ...data },
  });
  try {
    const options = { signal: request.signal, onProgress, overrides: host.overrides };
    // The SDK has checked the arguments against the tool's schema.
    return asResult(await tool.run(args as never, { host, options, project: () => projectFor(host, args) }));
  } catch (error) {
    return {
      ...asResult({ error: messageOf(error), error_type: error instanceof UsageError ? "invalid_input" : "failed" }),
      isError: true,
    };
  } finally {
    clearInterval(heartbeat);
  }
}

function registerPrompts(server: McpServer): void {
  const said = (text: string) => ({ messages: [{ role: "user" as const, content: { type: "text" as const, text } }] });
  const objective = { objective_path: z.string().optional() };
  server.registerPrompt(
    "setup_crucis",
    {
      description: "Write an objective for a function",
      argsSchema: { function_name: z.string(), function_description: z.string() },
    },
    (args) => said(WORKFLOWS.setup(args.function_name, args.function_description)),
  );
  server.registerPrompt("tdd_workflow", { description: "Let Crux's agents do it all", argsSchema: objective }, (args) =>
    said(WORKFLOWS.pipeline(args.objective_path ?? OBJECTIVE_FILE)),
  );
  server.registerPrompt(
    "agent_tdd_workflow",
    { description: "Do it yourself, step by step", argsSchema: objective },
    (args) => said(WORKFLOWS.stepByStep(args.objective_path ?? OBJECTIVE_FILE)),
  );
  server.registerPrompt(
    "harden_tests",
    { description: "Strengthen a suite", argsSchema: { ...objective, task_name: z.string().optional() } },
    (args) => said(WORKFLOWS.harden(args.objective_path ?? OBJECTIVE_FILE, args.task_name)),
  );
  server.registerPrompt(
    "verify_code_quality",
    {
      description: "Check a file against a constraint profile",
      argsSchema: { source_file: z.string(), constraint_profile: z.string().optional() },
    },
    (args) => said(WORKFLOWS.quality(args.source_file, args.constraint_profile ?? "recommended")),
  );
}
