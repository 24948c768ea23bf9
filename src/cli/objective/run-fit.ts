import { pipelineCommand } from "./pipeline.ts";

export default pipelineCommand(
  ["fit"],
  "Write a suite for each task, attack and strengthen it, and seal the result. Exit 1 if a suite is still weak.",
  ["crux objective run-fit", "crux objective run-fit --reset-task parse"],
);
