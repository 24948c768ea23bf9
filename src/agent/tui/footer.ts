import { duration, grouped } from "../../platform/format.ts";
import type { Agent } from "../agent.ts";

const thousands = (tokens: number): string => (tokens < 1000 ? String(tokens) : `${grouped(tokens / 1000)}K`);

/** The model, the mode, the context used, the cost and the budget. `elapsedMs` is that of the request in progress. */
export function footerParts({ model, settings, context, usage }: Agent["status"], elapsedMs: number): string[] {
  const { reasoning, mode, budget, maxCost } = settings;
  const share = Number.isFinite(context.window)
    ? `${Math.round((100 * context.tokens) / context.window)}% of ${thousands(context.window)}`
    : thousands(context.tokens);
  return [
    reasoning ? `${model} (${reasoning})` : model,
    mode,
    `context ${share}`,
    `$${usage.cost.toFixed(2)}${maxCost === undefined ? "" : ` (limit $${maxCost})`}`,
    ...(budget ? [`${duration(Math.max(0, budget * 1000 - elapsedMs))} left`] : []),
  ];
}
