import { toJsonSchema } from "@valibot/to-json-schema";
import * as v from "valibot";
import type { ToolSpec } from "../../models/model.ts";
import type { EventOf } from "../../session/events.ts";
import { errors } from "./wording.ts";

export type ToolResult = Pick<EventOf<"result">, "text" | "images" | "diff" | "delegated"> & { isError?: boolean };

export interface CallContext {
  id: string;
  signal: AbortSignal;
  /** The most bytes that the result may hold. */
  limit: number;
  onOutput(text: string): void;
}

export interface Tool extends ToolSpec {
  /** It changes nothing, so there is nothing to undo. */
  isReadOnly?: boolean | undefined;
  /** What is wrong with these arguments, if anything. */
  fault(args: Record<string, unknown>): string | undefined;
  /** What it throws reaches the model as an error result. */
  run(args: Record<string, unknown>, call: CallContext): Promise<ToolResult>;
}

export function defineTool<Entries extends v.ObjectEntries>(definition: {
  name: string;
  description: string;
  arguments: Entries;
  isReadOnly?: boolean;
  run(args: v.InferOutput<v.ObjectSchema<Entries, undefined>>, call: CallContext): Promise<ToolResult>;
}): Tool {
  const schema = v.object(definition.arguments);
  const { $schema: _, ...parameters } = toJsonSchema(schema);
  // Models often send null for an argument that they mean to leave out.
  const withoutNulls = (args: object): object =>
    Object.fromEntries(Object.entries(args).filter(([, value]) => value !== null));
  return {
    name: definition.name,
    description: definition.description,
    parameters,
    isReadOnly: definition.isReadOnly,
    fault(args) {
      const { issues } = v.safeParse(schema, withoutNulls(args));
      const describe = (issue: v.BaseIssue<unknown>): string =>
        issue.input === undefined
          ? errors.missingArgument(v.getDotPath(issue) ?? "")
          : errors.wrongArgument(v.getDotPath(issue) ?? "", issue.expected ?? "", issue.received.slice(0, 60));
      return issues?.map(describe).join(" ");
    },
    run: (args, call) => definition.run(v.parse(schema, withoutNulls(args)), call),
  };
}

export const described = <Schema extends v.GenericSchema>(schema: Schema, description: string) =>
  v.pipe(schema, v.description(description));
