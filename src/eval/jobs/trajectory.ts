import { join } from "node:path";
import * as v from "valibot";
import { lenient, readIfValid } from "./recorded.ts";
import { phaseFolders } from "./trial-files.ts";

/** Text, or a list of text and image parts. */
const Content = lenient(v.union([v.string(), v.array(v.object({ text: lenient(v.string()) }))]));

const Trajectory = v.object({
  steps: v.array(
    v.object({
      source: v.string(),
      message: Content,
      reasoning_content: lenient(v.string()),
      tool_calls: lenient(v.array(v.object({ function_name: v.string(), arguments: v.unknown() }))),
      observation: lenient(v.object({ results: v.array(v.object({ content: Content })) })),
    }),
  ),
});

/** One thing that was said or done. */
export type Entry = [label: string, text: string];

const textOf = (content: v.InferOutput<typeof Content>): string =>
  typeof content === "object" ? content.map((part) => part.text ?? "[image]").join("\n") : (content ?? "");

function argumentsOf(values: unknown): string {
  if (typeof values !== "object" || values === null) return String(values);
  const entries = Object.entries(values).map(([key, value]) => [
    key,
    typeof value === "string" ? value : JSON.stringify(value),
  ]);
  return entries.map(([key, value]) => (entries.length === 1 ? value : `${key}: ${value}`)).join("\n");
}

/** A trial's ATIF trajectory, from any agent, as a flat list. Empty if it left none. */
export function readTrajectory(trial: string): Entry[] {
  return phaseFolders(trial)
    .flatMap((phase) => readIfValid(join(phase, "agent", "trajectory.json"), Trajectory)?.steps ?? [])
    .flatMap((step): Entry[] => [
      ["reasoning", step.reasoning_content ?? ""],
      [step.source, textOf(step.message)],
      ...(step.tool_calls ?? []).map(
        (call): Entry => [`call ${call.function_name}`, argumentsOf(call.arguments) || " "],
      ),
      ...(step.observation?.results ?? []).map((result): Entry => ["result", textOf(result.content)]),
    ])
    .filter(([, text]) => text);
}
