import { join } from "node:path";
import { isatty } from "node:tty";
import { cruxVersion } from "../platform/installation.ts";
import { cacheFolder } from "../platform/paths.ts";
import { print } from "../platform/terminal.ts";
import { crux } from "./catalogue.ts";
import { dispatch } from "./dispatch.ts";
import { withCommand } from "./route.ts";

// Node 22 and later can keep compiled code between runs. Its own choice of folder is one that a sandbox may write.
(process.getBuiltinModule("node:module") as { enableCompileCache?(folder: string): void }).enableCompileCache?.(
  join(cacheFolder(), "compiled"),
);

const words = process.argv.slice(2);
if (words[0] === "--version" || words[0] === "-V") print(`crux ${cruxVersion()}`);
else process.exitCode = await dispatch(crux, withCommand(words, isatty(0) && isatty(1)));
