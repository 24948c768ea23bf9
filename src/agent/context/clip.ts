import type { Message } from "../../models/message.ts";
import { byteSize } from "../../platform/format.ts";
import { gaps } from "../prompts.ts";
import { bytesOf, IMAGE_BYTES } from "./size.ts";

/** A command's outcome and errors come last, so the end gets most of the room. */
export const HEAD_SHARE = 0.2;

/** Shortens text to at most `maxBytes`, keeping both ends and saying how much is gone. */
export function clipText(text: string, maxBytes: number, headShare = HEAD_SHARE): string {
  if (bytesOf(text) <= maxBytes) return text;
  const bytes = Buffer.from(text);
  const gap = gaps.omitted(byteSize(bytes.length - maxBytes));
  const room = Math.floor(maxBytes) - bytesOf(gap);
  if (room <= 0) return "";
  const headEnd = characterStart(bytes, Math.floor(room * headShare), -1);
  const tailStart = characterStart(bytes, bytes.length - (room - headEnd), 1);
  return bytes.toString("utf8", 0, headEnd) + gap + bytes.toString("utf8", tailStart);
}

/** Moves an offset off the middle of a UTF-8 sequence. */
export function characterStart(bytes: Uint8Array, offset: number, direction: 1 | -1): number {
  let start = offset;
  while (((bytes[start] ?? 0) & 0xc0) === 0x80 && Math.abs(start - offset) < 3) start += direction;
  return start;
}

/** Shortens each text in a message, the strings in a call's arguments too, so that those remain valid JSON. */
export function clipMessage<M extends Message>(message: M, maxBytes: number): M {
  const text = clipText(message.text, maxBytes);
  if (message.role !== "assistant") {
    const losesImages = Boolean(message.images?.length) && maxBytes < IMAGE_BYTES;
    return losesImages ? { ...message, text: text + gaps.imageRemoved, images: undefined } : { ...message, text };
  }
  const shorten = (_key: string, value: unknown): unknown =>
    typeof value === "string" ? clipText(value, maxBytes) : value;
  const calls = message.calls.map((call) => ({
    ...call,
    arguments: JSON.parse(JSON.stringify(call.arguments, shorten)),
  }));
  const isWhole = text === message.text && JSON.stringify(calls) === JSON.stringify(message.calls);
  // A provider's own copy of the reply would bring the long text back.
  return isWhole ? message : { ...message, text, calls, providerState: undefined };
}
