import * as v from "valibot";

const CallPiece = v.looseObject({
  index: v.nullish(v.number()),
  id: v.nullish(v.string()),
  function: v.nullish(v.looseObject({ name: v.nullish(v.string()), arguments: v.optional(v.unknown()) })),
});
type CallPiece = v.InferOutput<typeof CallPiece>;

const Chunk = v.object({
  choices: v.array(
    v.object({
      finish_reason: v.nullish(v.string()),
      delta: v.nullish(v.object({ tool_calls: v.nullish(v.array(CallPiece)) })),
    }),
  ),
});

/** Other servers' words for the two ordinary endings, which would otherwise count as errors. */
const FINISH_REASONS = new Map([
  ...["eos", "eos_token", "stop_sequence", "end_turn"].map((word) => [word, "stop"] as const),
  ...["max_tokens", "model_length"].map((word) => [word, "length"] as const),
]);

/** Mends, in place, the chunks of one reply from a server that is only nearly OpenAI-compatible. */
export function chunkMender(): (chunk: unknown) => void {
  const calls: Pick<CallPiece, "index" | "id">[] = [];

  /** Calls that all have one index, or one id, would be merged into a single malformed call. */
  function mendCall(piece: CallPiece): void {
    const { index, id, function: called } = piece;
    const isSameCall = (call: (typeof calls)[number]): boolean =>
      (call.index === index || typeof index !== "number") && (!called?.name || !id || !call.id || call.id === id);
    const known = calls.findLastIndex(isSameCall);
    if (calls.some((call) => call.id === id)) piece.id = undefined;
    piece.index = known >= 0 ? known : calls.push({ index, id }) - 1;
    if (called?.arguments && typeof called.arguments === "object") called.arguments = JSON.stringify(called.arguments);
  }

  return (chunk) => {
    const choice = v.is(Chunk, chunk) ? chunk.choices[0] : undefined;
    if (!choice) return;
    choice.finish_reason = FINISH_REASONS.get(choice.finish_reason ?? "") ?? choice.finish_reason;
    for (const piece of choice.delta?.tool_calls ?? []) mendCall(piece);
  };
}
