import { pipelineCommand } from "./pipeline.ts";

export default pipelineCommand(
  ["evaluate"],
  "Implement the objective where its holdouts cannot be read, until the code is verified.\nThe exit code is the verdict's, as for verify.",
  ["crux objective run-evaluate", "crux objective run-evaluate --agent codex --max-iterations 3"],
);
