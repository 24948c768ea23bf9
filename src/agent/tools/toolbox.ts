import type { ToolCall } from "../../models/message.ts";
import { messageOf } from "../../platform/errors.ts";
import { clipText } from "../context/clip.ts";
import type { CallContext, Tool, ToolResult } from "./tool.ts";
import { errors } from "./wording.ts";

/** Something that happens round every valid call, such as the user's hooks. It may throw to stop the call. */
export type Interceptor = (
  call: { tool: Tool; arguments: Record<string, unknown>; context: CallContext },
  proceed: () => Promise<ToolResult>,
) => Promise<ToolResult>;

/** Turns whatever the model asked for into a result that it can act on, and that fits. */
export class Toolbox {
  tools: readonly Tool[] = [];
  interceptors: readonly Interceptor[] = [];

  accepts(call: ToolCall): boolean {
    return typeof this.#resolve(call) !== "string";
  }

  async run(call: ToolCall, context: CallContext): Promise<ToolResult & { isError: boolean }> {
    const result = await this.#attempt(call, context).catch(
      (error: unknown): ToolResult => ({
        text: context.signal.aborted ? errors.interrupted : messageOf(error),
        isError: true,
      }),
    );
    return { ...result, text: clipText(result.text, context.limit), isError: result.isError ?? false };
  }

  async #attempt(call: ToolCall, context: CallContext): Promise<ToolResult> {
    const tool = this.#resolve(call);
    if (typeof tool === "string") return { text: tool, isError: true };
    const from = (index: number): Promise<ToolResult> =>
      this.interceptors[index]?.({ tool, arguments: call.arguments, context }, () => from(index + 1)) ??
      tool.run(call.arguments, context);
    return from(0);
  }

  /** The tool to run, or what is wrong with the call. */
  #resolve(call: ToolCall): Tool | string {
    const tool = this.tools.find(({ name }) => name === call.name);
    if (!tool)
      return errors.unknownTool(
        call.name,
        this.tools.map(({ name }) => name),
      );
    const fault = call.malformed ? errors.malformed(call.malformed) : tool.fault(call.arguments);
    return fault ? errors.invalid(fault, tool.parameters) : tool;
  }
}
