import { statSync } from "node:fs";
import * as v from "valibot";
import { ifExists, readText, writeAtomically } from "../../platform/files.ts";
import { unifiedDiff } from "./text/diff.ts";
import { defineTool, type Tool } from "./tool.ts";
import { descriptions, files } from "./wording.ts";
import { resolvePath, type Workbench } from "./workbench.ts";

const MAX_DIFFED_BYTES = 1e6;

export function writeTool({ workspace, permissions }: Workbench): Tool {
  return defineTool({
    name: "write",
    description: descriptions.write,
    arguments: { path: v.string(), content: v.string() },
    async run({ path, content }, { signal }) {
      const target = resolvePath(workspace, path);
      await permissions.checkWrite(target, signal);
      const stats = ifExists(() => statSync(target));
      // Writing to a pipe or a device could block for ever.
      if (stats && !stats.isFile()) throw new Error(files.notAFile(path));

      const isSmall = (stats?.size ?? 0) <= MAX_DIFFED_BYTES;
      const before = stats && isSmall ? readText(target) : "";
      writeAtomically(target, content);
      const diff = isSmall ? await unifiedDiff(before, content) : undefined;
      return { text: files.wrote(path, Buffer.byteLength(content)), diff };
    },
  });
}
