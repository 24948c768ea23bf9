import { requireSource } from "../../navigator/layout/choice.ts";
import { indexText, statusOf } from "../../navigator/layout/status.ts";
import { defineCommand } from "../command.ts";
import { answer, jsonFlag } from "./asking.ts";

export default defineCommand({
  description: "Brings the index up to date ahead of time. No query needs this first.",
  flags: jsonFlag,
  examples: ["crux index"],
  run: ({ flags }) =>
    answer((graph) => {
      requireSource(graph);
      return flags.json ? statusOf(graph) : indexText(statusOf(graph));
    }),
});
