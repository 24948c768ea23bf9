import { type Fields, fields, isFields, list, text } from "./fields.ts";
import { below, readIfSound } from "./recorded.ts";
import { phaseFolders } from "./trial-files.ts";

/** One thing that was said or done. */
export type Entry = [label: string, text: string];

/** Content is text, or a list of text and image parts. */
function textOf(content: unknown): string {
  return (
    text(content) ??
    list(content)
      .map((part) => text(part.text) ?? "[image]")
      .join("\n")
  );
}

function argumentsOf(values: unknown): string {
  const shown = (value: unknown): string => text(value) ?? JSON.stringify(value) ?? "";
  const entries = isFields(values) ? Object.entries(values) : [];
  if (entries.length === 0) return shown(values);
  return entries.map(([key, value]) => (entries.length === 1 ? shown(value) : `${key}: ${shown(value)}`)).join("\n");
}

const entriesOf = (step: Fields): Entry[] => [
  ["reasoning", textOf(step.reasoning_content)],
  [textOf(step.source), textOf(step.message)],
  ...list(step.tool_calls).map((call): Entry => [`call ${textOf(call.function_name)}`, argumentsOf(call.arguments)]),
  ...list(fields(step.observation).results).map((result): Entry => ["result", textOf(result.content)]),
];

/** A trial's ATIF trajectory, from any agent, as a flat list. Empty if it left none. */
export function readTrajectory(trial: string): Entry[] {
  return phaseFolders(trial)
    .flatMap((phase) => list(fields(readIfSound(below(phase, "agent", "trajectory.json"))).steps))
    .flatMap(entriesOf)
    .filter(([, content]) => content);
}
