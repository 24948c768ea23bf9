// A job of any size, with files as Harbor and pytest write them. Half of its trials fail, and so need explaining.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const ATTEMPTS = 5;
const START = Date.parse("2026-01-31T09:00:00Z");

function result(task, trial, reward, exception) {
  const at = (seconds) => new Date(START + (trial + seconds) * 1000).toISOString();
  const timing = (from, to) => ({ started_at: at(from), finished_at: at(to) });
  const source = { path: task, git_url: "https://example.org/tasks.git", git_commit_id: "5".repeat(40) };
  const unset = (names) => Object.fromEntries(names.split(" ").map((name) => [name, null]));
  return {
    id: "00000000-0000-4000-8000-000000000000",
    task_name: task,
    trial_name: `${task}__${trial}`,
    trial_uri: `file:///jobs/synthetic/${task}__${trial}`,
    task_id: source,
    source: "synthetic",
    task_checksum: "7".repeat(64),
    config: {
      task: { ...source, ...unset("name ref download_dir source") },
      timeout_multiplier: 1,
      ...unset("agent_timeout_multiplier verifier_timeout_multiplier agent_setup_timeout_multiplier job_id"),
      agent: {
        name: "agent",
        model_name: "provider/model",
        kwargs: {},
        ...unset("import_path override_timeout_sec max_timeout_sec"),
      },
      environment: {
        type: "docker",
        kwargs: {},
        ...unset("import_path override_cpus override_memory_mb override_gpus mounts"),
      },
      verifier: { disable: false, ...unset("override_timeout_sec max_timeout_sec") },
    },
    agent_info: { name: "agent", version: "1.0", model_info: { name: "model", provider: "provider" } },
    agent_result: {
      n_input_tokens: 500_000 + trial,
      n_cache_tokens: 400_000,
      n_output_tokens: 9000 + (trial % 977),
      cost_usd: 0.8,
    },
    verifier_result: { rewards: { reward } },
    exception_info: exception && {
      exception_type: exception,
      exception_message: "after 900 seconds",
      occurred_at: at(900),
    },
    ...timing(0, 960),
    environment_setup: timing(0, 5),
    agent_setup: timing(5, 20),
    agent_execution: timing(20, 100 + (trial % 800)),
    verifier: timing(920, 960),
  };
}

/** `shift` changes which trials pass. */
export function writeSyntheticJob(folder, trials, shift = 0) {
  for (let trial = 0; trial < trials; trial++) {
    const task = `task-${Math.floor(trial / ATTEMPTS)}`;
    const draw = ((trial + shift) ** 2 % 1009) % 100;
    const [reward, neverStarted] = [Number(draw < 50), draw >= 97];
    const exception = draw >= 85 ? "AgentTimeoutError" : null;
    const tests = [0, 1, 2, 3].map((n) => ({
      name: `test_outputs.py::test_${n}`,
      status: reward || n ? "passed" : "failed",
    }));
    const log = `${"Unpacking a package ...\n".repeat(100)}${neverStarted ? "uvx: command not found" : "=== test session starts ==="}\n`;
    const files = {
      "result.json": JSON.stringify(result(task, trial, reward, exception), null, 4),
      "agent/log.txt": "",
      "verifier/test-stdout.txt": log,
      ...(neverStarted ? {} : { "verifier/ctrf.json": JSON.stringify({ results: { tests } }, null, 4) }),
    };
    const root = join(folder, `${task}__${trial}`);
    for (const name of ["agent", "verifier"]) mkdirSync(join(root, name), { recursive: true });
    for (const [name, content] of Object.entries(files)) writeFileSync(join(root, name), content);
  }
  writeFileSync(join(folder, "result.json"), JSON.stringify({ n_total_trials: trials }));
}
