import { duration } from "../platform/format.ts";
import type { CallOptions, Failure, Model, ModelRequest, Reply } from "./model.ts";

/** No tokenizer averages this many characters a token, so a longer reply means that the ceiling is being ignored. */
const MAX_CHARACTERS_PER_TOKEN = 32;
const MIN_ENDLESS_CHARACTERS = 1_000_000;

/**
 * Abandons a stream that says nothing for `silenceMs` (0 for no limit), or never ends. Only content counts as speech,
 * not keep-alive comments or empty chunks; and total time is never limited, since good replies can take very long.
 */
export async function completeWatched(
  model: Model,
  request: ModelRequest,
  { signal, onDelta, silenceMs }: CallOptions & { silenceMs: number },
): Promise<Reply | Failure> {
  signal.throwIfAborted();
  const attempt = new AbortController();
  let verdict: Failure | undefined;
  const abandon = (failure?: Failure): void => {
    verdict ??= failure;
    attempt.abort();
  };
  const onAbort = (): void => abandon();
  const silent: Failure = {
    kind: "silence",
    message: `The model sent nothing for ${duration(silenceMs)}; if it is only slow, raise --stall-timeout`,
  };
  const timer = silenceMs > 0 ? setTimeout(abandon, silenceMs, silent) : undefined;
  let room = Math.max(MIN_ENDLESS_CHARACTERS, request.maxOutput * MAX_CHARACTERS_PER_TOKEN);

  signal.addEventListener("abort", onAbort);
  try {
    return await model.complete(request, {
      signal: attempt.signal,
      onDelta(delta) {
        timer?.refresh();
        room -= delta.text.length;
        if (room >= 0) onDelta(delta);
        else
          abandon({ kind: "fatal", message: "The server ignores the output limit and never stops. Check its set-up." });
      },
    });
  } catch (error) {
    signal.throwIfAborted();
    if (verdict) return verdict;
    throw error;
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", onAbort);
  }
}
