import { resolve } from "node:path";
import * as v from "valibot";
import { runOrThrow } from "../../eval/launch/subprocess.ts";
import { SESSION_QUESTIONS, writeDataset } from "../../eval/questions/dataset.ts";
import type { Resolver } from "../../eval/questions/sample.ts";
import { frequencies } from "../../platform/collections.ts";
import { count } from "../../platform/format.ts";
import { installedPath } from "../../platform/installation.ts";
import { note, print, printJson } from "../../platform/terminal.ts";
import { defineCommand } from "../command.ts";
import { flag } from "../flags.ts";
import { jsonFlag } from "./output.ts";

const DEFAULT_TASKS = 30;

export default defineCommand({
  args: "[REPOSITORY]",
  description:
    "Writes a Harbor dataset of questions about a repository: where a symbol is defined, what calls it and which " +
    "files use it.\nEvery answer is checked by a scan of the source that does not use the navigator's index.",
  flags: {
    out: flag.text("FOLDER", "Where the dataset goes; questions by default"),
    tasks: flag.integer("N", `How many tasks; ${DEFAULT_TASKS} by default`),
    sessions: flag.switch(`Ask ${SESSION_QUESTIONS} questions in each task, not one`),
    seed: flag.integer("N", "Chooses the sample; 0 by default", 0),
    json: jsonFlag,
  },
  examples: ["crux eval questions ~/code/django --out questions", "crux eval questions --sessions --tasks 10 --seed 7"],
  async run({ args: [repository = "."], flags }) {
    const { tasks: wanted = DEFAULT_TASKS, seed = 0, sessions } = flags;
    const out = resolve(flags.out ?? "questions");
    const made = await writeDataset({ repository: resolve(repository), out, tasks: wanted, sessions, seed, resolver });
    const { tasks, symbolsTried, symbolsDropped } = made;
    const kinds = frequencies(made.questions.map((question) => question.kind));
    if (tasks < wanted) note(`The repository has enough checked questions for only ${count(tasks, "task")}.`, "yellow");
    if (flags.json)
      printJson({ folder: out, tasks, questions: Object.fromEntries(kinds), symbolsTried, symbolsDropped });
    else {
      print(`Wrote ${count(tasks, "task")} to ${out}: ${kinds.map(([kind, n]) => `${n} ${kind}`).join(", ")}.`);
      print(`Of ${count(symbolsTried, "symbol")} tried, ${symbolsDropped} were unused or could not be confirmed.`);
    }
    return 0;
  },
});

const Reference = v.object({
  file: v.string(),
  line: v.number(),
  role: v.string(),
  confidence: v.string(),
  caller: v.nullish(v.object({ name: v.string() })),
});
const Answer = v.object({ symbols: v.array(v.object({ references: v.optional(v.array(Reference)) })) });

const resolver: Resolver = async (root, places) => {
  const command = [installedPath("bin", "crux.js"), "map", "--json", "--all", "-"];
  const output = await runOrThrow(process.execPath, command, {
    cwd: root,
    input: places.join("\n"),
    maxOutputBytes: 2 ** 28,
  });
  return v.parse(Answer, JSON.parse(output)).symbols;
};
