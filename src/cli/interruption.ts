import { constants } from "node:os";

/** How long a command may take to wind down before it is ended anyway. */
const GRACE_MS = 10_000;

/** Turns Ctrl-C, SIGTERM and a closed terminal into an abort signal and the conventional exit code. */
export function watchInterruptions(): { signal(): AbortSignal; exitCode(): number | undefined } {
  let controller: AbortController | undefined;
  let exitCode: number | undefined;
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    process.on(name, () => {
      exitCode = 128 + constants.signals[name];
      if (!controller) process.exit(exitCode);
      // `npm start` forwards the signal that the terminal already sent, so a repeat is not a demand for haste.
      if (controller.signal.aborted) return;
      controller.abort(name);
      setTimeout(() => process.exit(exitCode), GRACE_MS).unref();
    });
  }
  return {
    signal() {
      controller ??= new AbortController();
      return controller.signal;
    },
    exitCode: () => exitCode,
  };
}
