import { bundle, checksumOf } from "../../eval/launch/bundle.ts";
import { ARCHITECTURES } from "../../eval/launch/runtime.ts";
import { installedPath } from "../../platform/installation.ts";
import { print, printJson } from "../../platform/terminal.ts";
import { defineCommand } from "../command.ts";
import { flag } from "../flags.ts";
import { jsonFlag } from "./output.ts";

export default defineCommand({
  description:
    "Packs this Crux with a Node.js for Linux, and prints the folder. In it, runtime/node crux/bin/crux.js runs with " +
    "no network and nothing installed. The Harbor agent does this by itself.",
  flags: {
    arch: flag.choice(ARCHITECTURES, "The sandbox's processor; this machine's by default"),
    checksum: flag.switch("Only print the checksum of this Crux"),
    json: jsonFlag,
  },
  examples: ["crux eval bundle", "crux eval bundle --arch arm64 --json"],
  async run({ flags, interruption }) {
    const architecture = flags.arch ?? (process.arch === "arm64" ? "arm64" : "x64");
    const root = installedPath();
    const result = flags.checksum ? { checksum: checksumOf(root) } : await bundle(root, architecture, interruption());
    if (flags.json) printJson(result);
    else print("folder" in result ? result.folder : result.checksum);
    return 0;
  },
});
