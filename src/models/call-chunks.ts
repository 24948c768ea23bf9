import * as v from "valibot";

const CallPiece = v.looseObject({
  index: v.nullish(v.number()),
  id: v.nullish(v.string()),
  function: v.nullish(v.looseObject({ name: v.nullish(v.string()), arguments: v.optional(v.unknown()) })),
});
const Chunk = v.object({ choices: v.array(v.object({ delta: v.object({ tool_calls: v.array(CallPiece) }) })) });

/**
 * Mends, in place, the chunks of one reply from a server that gives all its calls one index, or one id, or sends
 * arguments as an object. Left as they are, such calls would be merged into a single malformed one.
 */
export function callChunkMender(): (chunk: unknown) => void {
  const calls: Pick<v.InferOutput<typeof CallPiece>, "index" | "id">[] = [];
  return (chunk) => {
    if (!v.is(Chunk, chunk)) return;
    for (const piece of chunk.choices[0]?.delta.tool_calls ?? []) {
      const { index, id, function: called } = piece;
      const isSameCall = (call: (typeof calls)[number]): boolean =>
        (call.index === index || typeof index !== "number") && (!called?.name || !id || !call.id || call.id === id);
      const known = calls.findLastIndex(isSameCall);
      if (calls.some((call) => call.id === id)) piece.id = undefined;
      piece.index = known >= 0 ? known : calls.push({ index, id }) - 1;
      if (called?.arguments && typeof called.arguments === "object")
        called.arguments = JSON.stringify(called.arguments);
    }
  };
}
