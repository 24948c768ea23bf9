import { credentialStore, storedCredentials } from "../../models/credentials.ts";
import { UsageError } from "../../platform/errors.ts";
import { note } from "../../platform/terminal.ts";
import { defineCommand } from "../command.ts";

export default defineCommand({
  args: "PROVIDER",
  description: 'Remove the key or login that "crux login" saved for a provider.',
  flags: {},
  examples: ["crux logout anthropic"],
  async run({ args: [provider = ""] }) {
    const saved = Object.keys(storedCredentials());
    if (!saved.includes(provider))
      throw new UsageError(`No login is saved for "${provider}". Saved: ${saved.join(", ") || "none"}.`);
    await credentialStore.delete(provider);
    note(`Logged out of ${provider}.`);
    return 0;
  },
});
