import { CLIENT_NAMES } from "../../navigator/setup/clients.ts";
import { configureClient } from "../../navigator/setup/install.ts";
import { print } from "../../platform/terminal.ts";
import { defineCommand } from "../command.ts";
import { flag } from "../flags.ts";

export default defineCommand({
  args: "CLIENT",
  description: `Registers the navigator with another agent, and adds a note on when to use it. Clients: ${CLIENT_NAMES.join(", ")}.`,
  flags: { project: flag.text("FOLDER", "Put the note in this project, not in your own instructions") },
  examples: ["crux setup claude", "crux setup cursor --project ."],
  async run({ args: [client = ""], flags }) {
    print((await configureClient(client, "apply", flags.project)).join("\n"));
  },
});
