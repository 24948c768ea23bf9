import { pipelineCommand } from "./pipeline.ts";

export default pipelineCommand(
  ["fit", "evaluate"],
  "Write tests, attack them, seal them, then implement until the code is verified. It resumes where it stopped.\nThe exit code is the verdict's, as for verify.",
  [
    "crux objective run",
    "crux objective run --base-url http://localhost:8000/v1",
    "crux objective run --agent claude --task parse",
  ],
);
