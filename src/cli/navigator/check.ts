import { SUPPORTED } from "../../navigator/layout/choice.ts";
import { checkText, statusOf } from "../../navigator/layout/status.ts";
import { note, print, printJson } from "../../platform/terminal.ts";
import { defineCommand } from "../command.ts";
import { jsonFlag, withNavigator } from "./asking.ts";

export default defineCommand({
  args: "[ROOT]",
  description: "Shows what the navigator covers in a project, what it skips, and what its answers rest on.",
  flags: jsonFlag,
  examples: ["crux check", "crux check ~/src/shop"],
  async run({ args: [root], flags }) {
    const report = await withNavigator(
      (navigator) => navigator.ask((graph) => ({ ...statusOf(graph), cache: navigator.indexer.cache.folder })),
      root,
    );
    if (flags.json) printJson(report);
    else print(checkText(report, report.cache));
    if (report.documents === 0) note(`warning: the index is empty. ${SUPPORTED}`, "yellow");
  },
});
