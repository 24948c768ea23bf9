import { requireSource } from "../../navigator/layout/choice.ts";
import { indexText, statusOf } from "../../navigator/layout/status.ts";
import type { Navigator } from "../../navigator/navigator.ts";
import { exportIndex } from "../../navigator/scip/export.ts";
import { DEFAULT_TIMEOUT_SECONDS, importFile, runIndexers } from "../../navigator/scip/precise.ts";
import { UsageError } from "../../platform/errors.ts";
import { count } from "../../platform/format.ts";
import { note, print, printJson } from "../../platform/terminal.ts";
import { defineCommand } from "../command.ts";
import { flag } from "../flags.ts";
import { jsonFlag, withNavigator } from "./asking.ts";

export default defineCommand({
  description: `Brings the index up to date ahead of time. No query needs this first.
With --precise it runs each language's SCIP indexer, which runs the project's build: use it only on code that you trust.`,
  flags: {
    precise: flag.switch("Run the SCIP indexers, and use their answers for files that have not changed since"),
    language: flag.text("NAME", "With --precise, run only this language's indexer"),
    timeout: flag.amount(
      "SECONDS",
      `With --precise, the time allowed to each run (default ${DEFAULT_TIMEOUT_SECONDS})`,
    ),
    import: flag.list("FILE", "Use an existing index.scip"),
    export: flag.text("FILE", "Write the index as SCIP"),
    forget: flag.switch("Stop using earlier SCIP indexes"),
    ...jsonFlag,
  },
  examples: [
    "crux index",
    "crux index --precise --language rust",
    "crux index --import index.scip",
    "crux index --export index.scip",
  ],
  async run({ flags, interruption }) {
    if (!flags.precise && (flags.language ?? flags.timeout) !== undefined)
      throw new UsageError("--language and --timeout apply to indexers. Add --precise.");
    const notes: string[] = [];
    const work = async (navigator: Navigator) => {
      const { indexer, options } = navigator;
      if (flags.forget) indexer.precise.clear();
      for (const file of flags.import) notes.push(await navigator.ask(() => importFile(indexer, file)));
      const run = { language: flags.language, timeoutSeconds: flags.timeout, onProgress: options.onProgress };
      const report = flags.precise
        ? await navigator.ask(() => runIndexers(indexer, { ...run, signal: interruption() }))
        : undefined;
      notes.push(...(report?.lines ?? []));
      return navigator.ask((graph) => {
        requireSource(graph);
        if (flags.export) notes.push(`wrote ${flags.export}: ${count(exportIndex(graph, flags.export), "document")}`);
        return { status: statusOf(graph), failures: report?.failures };
      });
    };
    const { status, failures } = await withNavigator(work).finally(() => notes.map((line) => note(line)));
    if (flags.json) printJson(status);
    else print(indexText(status));
    return failures ? 1 : 0;
  },
});
