import { configureClient } from "../../navigator/setup/install.ts";
import { print } from "../../platform/terminal.ts";
import { defineCommand } from "../command.ts";
import { flag } from "../flags.ts";

export default defineCommand({
  args: "CLIENT",
  description: 'Removes what "crux setup" added.',
  flags: { project: flag.text("FOLDER", "The project that the note was put in") },
  examples: ["crux unsetup codex"],
  async run({ args: [client = ""], flags }) {
    print((await configureClient(client, "undo", flags.project)).join("\n"));
  },
});
