import * as v from "valibot";
import { present } from "../collections.ts";
import { sum } from "../stats/descriptive.ts";
import { lenient } from "./recorded.ts";
import type { Conditions, TrialRecord } from "./trial.ts";

const text = lenient(v.string());
const number = lenient(v.number());
const Fields = v.custom<Record<string, unknown>>((value) => typeof value === "object" && value !== null);
const Timing = lenient(v.object({ started_at: text, finished_at: text }));

/** What a trial has once, or once for each step of a task with several. */
const phase = {
  agent_result: lenient(
    v.object({
      n_input_tokens: number,
      n_cache_tokens: number,
      n_output_tokens: number,
      cost_usd: number,
      metadata: lenient(Fields),
    }),
  ),
  exception_info: lenient(v.object({ exception_type: v.string(), exception_message: text })),
  agent_execution: Timing,
};

const TrialResult = v.object({
  ...phase,
  task_name: v.string(),
  task_checksum: text,
  config: lenient(
    v.object({
      timeout_multiplier: number,
      agent_timeout_multiplier: number,
      agent: lenient(
        v.object({ model_name: text, override_timeout_sec: number, max_timeout_sec: number, kwargs: lenient(Fields) }),
      ),
      environment: lenient(
        v.object({ type: text, import_path: text, override_cpus: number, override_memory_mb: number }),
      ),
    }),
  ),
  agent_info: lenient(v.object({ name: text, version: text, model_info: lenient(v.object({ name: text })) })),
  // Strict, since a reward that cannot be read must not pass for a missing one.
  verifier_result: v.nullish(v.object({ rewards: v.nullish(v.record(v.string(), v.nullable(v.number()))) })),
  started_at: text,
  finished_at: text,
  environment_setup: lenient(Fields),
  step_results: lenient(v.array(v.object(phase))),
});
type TrialResult = v.InferOutput<typeof TrialResult>;
type Fields = Record<string, unknown>;

// Harbor leaves these to each agent, and agents name them differently.
const EXIT_STATUS_KEYS = ["exit_status", "exit_reason", "end_reason", "termination_reason", "stop_reason"];
const TURNS_USED_KEYS = ["n_episodes", "episodes", "n_turns", "num_turns", "turns", "n_steps"];
const TURN_LIMIT_KEYS = ["max_turns", "max_episodes", "max_iterations", "max_steps", "step_limit"];
const WINDOW_KEYS = ["context_window", "max_input_tokens", "max_model_len"];
const SPENDING_LIMIT_KEYS = ["max_cost", "cost_limit", "max_budget_usd", "max_tokens"];

/** Reads the data of a trial's `result.json`, from any release of Harbor. Gives the reason if it is something else. */
export function parseTrialResult(data: unknown): TrialRecord | string {
  const parsed = v.safeParse(TrialResult, data);
  if (!parsed.success) return `its ${v.getDotPath(parsed.issues[0]) ?? "content"} is missing or of the wrong type`;
  const result = parsed.output;
  const phases = [result, ...(result.step_results ?? [])];
  const usages = result.agent_result ? [result.agent_result] : present(phases.map((one) => one.agent_result));
  const metadata = usages.at(-1)?.metadata;
  const exception = phases.find((one) => one.exception_info)?.exception_info;
  const rewards = result.verifier_result?.rewards ?? {};
  const input = total(usages.map((usage) => usage.n_input_tokens));
  const cached = total(usages.map((usage) => usage.n_cache_tokens));
  const turnLimit = numberIn(result.config?.agent?.kwargs, TURN_LIMIT_KEYS);
  const exitStatus = EXIT_STATUS_KEYS.map((key) => metadata?.[key]).find((value) => typeof value === "string");
  const task = result.task_name.slice(result.task_name.lastIndexOf("/") + 1);
  return {
    task,
    key: task.replaceAll(".", "-"),
    checksum: result.task_checksum,
    conditions: conditionsOf(result, metadata),
    reward: mainReward(rewards),
    correct: rewards.correct ?? undefined,
    exception: exception && { type: exception.exception_type, message: exception.exception_message ?? "" },
    exitStatus,
    exhaustedTurns: turnLimit && (numberIn(metadata, TURNS_USED_KEYS) ?? 0) >= turnLimit ? turnLimit : undefined,
    endedInSetup: result.environment_setup !== undefined && phases.every((one) => !one.agent_execution),
    // Input should include the cache. Where the cache is the larger, the agent evidently counted them apart.
    inputTokens: input !== undefined && cached !== undefined && cached > input ? input + cached : input,
    cachedTokens: cached,
    outputTokens: total(usages.map((usage) => usage.n_output_tokens)),
    cost: total(usages.map((usage) => usage.cost_usd)),
    agentSeconds: secondsOf(result.agent_execution) ?? total(phases.map((one) => secondsOf(one.agent_execution))),
    startedAt: instant(result.started_at),
    finishedAt: instant(result.finished_at),
  };
}

/** The reward named `reward`. A verifier that names several others passes a trial only when all of them do. */
function mainReward(rewards: Record<string, number | null>): number | undefined {
  if ("reward" in rewards) return rewards.reward ?? undefined;
  const values = Object.values(rewards).filter((value) => value !== null);
  return values.length ? Math.min(...values) : undefined;
}

function conditionsOf({ config, agent_info: info }: TrialResult, metadata: Fields | undefined): Conditions {
  const { agent, environment } = config ?? {};
  const options = agent?.kwargs;
  const modelInfo = v.is(Fields, options?.model_info) ? options.model_info : undefined;
  const window = numberIn(metadata, WINDOW_KEYS) ?? numberIn(options, WINDOW_KEYS) ?? numberIn(modelInfo, WINDOW_KEYS);
  const multiplier = config?.agent_timeout_multiplier ?? config?.timeout_multiplier ?? 1;
  const base = agent?.override_timeout_sec ? `${agent.override_timeout_sec} s` : "the task's";
  const cap = agent?.max_timeout_sec ? ` (at most ${agent.max_timeout_sec} s)` : "";
  const limits = [...SPENDING_LIMIT_KEYS, ...TURN_LIMIT_KEYS].filter((key) => options?.[key]);
  const resources = [
    environment?.override_cpus && `${environment.override_cpus} CPUs`,
    environment?.override_memory_mb && `${environment.override_memory_mb} MB`,
  ];
  return {
    agent: info?.name && `${info.name} ${info.version ?? ""}`.trim(),
    options: options && JSON.stringify(options),
    model: info?.model_info?.name ?? agent?.model_name,
    window: window?.toString(),
    timeLimit: config && `${base}${cap} × ${multiplier}`,
    spendingLimit: options && (limits.map((key) => `${key} ${options[key]}`).join(", ") || "none"),
    resources: environment && (resources.filter(Boolean).join(", ") || "the task's"),
    environment: environment?.import_path ?? environment?.type,
  };
}

function numberIn(fields: Fields | undefined, keys: readonly string[]): number | undefined {
  return fields && keys.map((key) => Number(fields[key])).find((value) => value > 0);
}

function total(values: readonly (number | undefined)[]): number | undefined {
  const recorded = present(values);
  return recorded.length ? sum(recorded) : undefined;
}

function instant(time: string | undefined): number | undefined {
  return (time && Date.parse(time)) || undefined;
}

function secondsOf(timing: v.InferOutput<typeof Timing>): number | undefined {
  const [start, end] = [instant(timing?.started_at), instant(timing?.finished_at)];
  return start && end ? (end - start) / 1000 : undefined;
}
