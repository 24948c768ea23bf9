import { resolve } from "node:path";
import { serve } from "../../objective/mcp/server.ts";
import { defineCommand } from "../command.ts";
import { flag } from "../flags.ts";
import { agentFlags, overridesFrom } from "./agent-flags.ts";

export default defineCommand({
  description: "Serve objectives over MCP, on stdin and stdout. A workspace must be authorised before its code is run.",
  flags: {
    workspace: flag.text("FOLDER", "The default workspace (default: CRUCIS_WORKSPACE, else the current folder)"),
    authorize: flag.switch("Authorise that workspace, as a .crucis/mcp_enabled file in it would"),
    ...agentFlags,
  },
  examples: ["claude mcp add crucis -- crux objective mcp --authorize"],
  async run({ flags, interruption }) {
    const workspace = resolve(flags.workspace ?? (process.env.CRUCIS_WORKSPACE || "."));
    await serve({ workspace, isAuthorized: flags.authorize, overrides: overridesFrom(flags) }, interruption());
    return 0;
  },
});
