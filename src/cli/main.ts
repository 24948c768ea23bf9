import { errorCode } from "../platform/errors.ts";
import { cruxVersion } from "../platform/installation.ts";
import { print } from "../platform/terminal.ts";
import { crux } from "./catalogue.ts";
import { dispatch } from "./dispatch.ts";

// A reader that has seen enough, such as `head`, closes the pipe. That is no error.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error) => {
    if (errorCode(error) !== "EPIPE") throw error;
    if (stream === process.stdout) process.exit(0);
  });
}

const words = process.argv.slice(2);
if (words[0] === "--version" || words[0] === "-V") print(`crux ${cruxVersion()}`);
else process.exitCode = await dispatch(crux, words);
