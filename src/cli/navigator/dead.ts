import { listJson, symbolJson } from "../../navigator/layout/json.ts";
import { deadSymbols, deadText } from "../../navigator/layout/listings.ts";
import { USUAL_LIMITS } from "../../navigator/layout/text.ts";
import { defineCommand } from "../command.ts";
import { flag } from "../flags.ts";
import { answer, listFlags, viewOf } from "./asking.ts";

export default defineCommand({
  args: "[PATH]",
  description: "Lists the exported symbols that no other file uses, in the project or under one path.",
  flags: { members: flag.switch("Include methods, fields and symbols that are not exported"), ...listFlags },
  examples: ["crux dead", "crux dead shop/ --members"],
  run: ({ args: [prefix = ""], flags }) =>
    answer((graph) => {
      const [dead, view] = [deadSymbols(graph, prefix, !flags.members), viewOf(flags, USUAL_LIMITS.dead)];
      return flags.json
        ? listJson(dead, view, ({ symbol, usesInFile }) => ({ ...symbolJson(symbol), usesInFile }))
        : deadText(dead, view);
    }),
});
