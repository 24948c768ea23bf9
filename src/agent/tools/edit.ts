import { readFileSync, statSync } from "node:fs";
import * as v from "valibot";
import { writeAtomically } from "../../platform/files.ts";
import { unifiedDiff } from "./text/diff.ts";
import { decodeFile } from "./text/encoding.ts";
import { applyEdits } from "./text/replace.ts";
import { defineTool, type Tool } from "./tool.ts";
import { descriptions, files, edits as wording } from "./wording.ts";
import { resolvePath, type Workbench } from "./workbench.ts";

const MAX_FILE_BYTES = 64e6;

export function editTool({ workspace, permissions }: Workbench): Tool {
  return defineTool({
    name: "edit",
    description: descriptions.edit,
    arguments: {
      path: v.string(),
      edits: v.pipe(v.array(v.object({ oldText: v.string(), newText: v.string() })), v.minLength(1)),
    },
    async run({ path, edits }, { signal }) {
      const target = resolvePath(workspace, path);
      await permissions.checkWrite(target, signal);
      const stats = statSync(target);
      if (!stats.isFile()) throw new Error(files.notAFile(path));
      if (stats.size > MAX_FILE_BYTES) throw new Error(files.tooLarge(path, MAX_FILE_BYTES));

      const file = decodeFile(readFileSync(target));
      const outcome = applyEdits(file.text, edits);
      if ("faults" in outcome) throw new Error(wording.failed(path, outcome.faults));
      writeAtomically(target, file.encode(outcome.text));
      return { text: wording.applied(path, edits.length), diff: await unifiedDiff(file.text, outcome.text) };
    },
  });
}
