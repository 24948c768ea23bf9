// Has the agent work on a task until a command passes. It uses the model in your config or environment.
//   node until-tests-pass.js "Fix the parser" "npm test"
import { spawnSync } from "node:child_process";
import { runAgent } from "crux-agent";

const [task, command] = process.argv.slice(2);

async function completionCheck() {
  const { status, stdout, stderr } = spawnSync(command, { shell: true, encoding: "utf8" });
  return status === 0
    ? { verdict: "accept" }
    : { verdict: "refuse", feedback: `${command} fails:\n${stdout}${stderr}` };
}

const { reason, answer, message, usage } = await runAgent({
  task,
  completionCheck,
  settings: { budget: 1800 },
  onEvent(event) {
    if (event.type === "result") console.error(`${event.name}: ${event.isError ? "failed" : "ok"}`);
  },
});

console.log(reason === "answered" ? answer : message);
console.error(`${usage.input + usage.output} tokens`);
process.exitCode = reason === "answered" ? 0 : 1;
