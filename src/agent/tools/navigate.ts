import * as v from "valibot";
import type { NavigatorSession, Question } from "../../navigator/index.ts";
import { defineTool, described, type Tool } from "./tool.ts";
import { descriptions, errors } from "./wording.ts";

export function navigateTool(navigator: NavigatorSession): Tool {
  return defineTool({
    name: "navigate",
    description: descriptions.navigate,
    isReadOnly: true,
    arguments: {
      ask: v.picklist(["map", "find", "outline", "impact"]),
      names: v.optional(described(v.array(v.string()), descriptions.navigateNames)),
      offset: v.optional(v.number()),
      possible: v.optional(v.boolean()),
      depth: v.optional(v.number()),
    },
    async run({ ask, names = [], ...paging }, { signal }) {
      const [first = ""] = names;
      if (!first && ask !== "impact") throw new Error(errors.missingArgument("names"));
      const questions: Record<typeof ask, Question> = {
        map: { ask: "map", names },
        find: { ask: "find", name: first },
        outline: { ask: "outline", file: first },
        impact: { ask: "impact", names },
      };
      return { text: await navigator.ask({ ...questions[ask], ...paging }, signal) };
    },
  });
}
