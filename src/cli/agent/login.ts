import { Display } from "../../agent/tui/display.ts";
import { chooseProvider, logIn } from "../../agent/tui/login.ts";
import { providerNamed } from "../../models/catalogue.ts";
import { credentialStore, credentialsPath } from "../../models/credentials.ts";
import { UsageError } from "../../platform/errors.ts";
import { note } from "../../platform/terminal.ts";
import { defineCommand } from "../command.ts";
import { readInput } from "./launch.ts";

export default defineCommand({
  args: "[PROVIDER]",
  description: "Log in to a hosted provider, with its subscription or an API key. A key may be piped in.",
  flags: {},
  examples: ["crux login", "crux login anthropic", "crux login openai < key.txt"],
  async run({ args: [name] }) {
    const id = name && providerNamed(name).id;
    if (!process.stdin.isTTY) {
      const key = (await readInput()).trim();
      if (!id || !key)
        throw new UsageError("Without a terminal, name the provider and pipe in its key: crux login openai < key.txt");
      await credentialStore.modify(id, async () => ({ type: "api_key", key }));
      note(`Saved the key in ${credentialsPath()}`);
      return 0;
    }
    const display = new Display({ hasEditor: false });
    display.open();
    try {
      const provider = id ?? (await chooseProvider(display));
      return provider && (await logIn(display, provider)) ? 0 : 1;
    } finally {
      display.tui.renderNow();
      display.close();
    }
  },
});
