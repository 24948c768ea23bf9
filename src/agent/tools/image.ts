import { readFileSync, statSync } from "node:fs";
import type { Image } from "../../models/message.ts";
import { files } from "./wording.ts";

/** The strictest provider takes 5 MB, and that is after base64. */
const MAX_IMAGE_BYTES = 3.7e6;

const SIGNATURES: Record<string, RegExp> = {
  "image/png": /^\x89PNG\r\n/,
  "image/jpeg": /^\xff\xd8\xff/,
  "image/gif": /^GIF8[79]a/,
  "image/webp": /^RIFF.{4}WEBP/s,
};

/** By content, not by name: a provider refuses the whole conversation over one mislabelled image. */
export function imageType(start: Buffer): string | undefined {
  const signature = start.toString("latin1", 0, 12);
  return Object.entries(SIGNATURES).find(([, pattern]) => pattern.test(signature))?.[0];
}

export function readImage(path: string, mimeType: string): Image {
  if (statSync(path).size > MAX_IMAGE_BYTES) throw new Error(files.tooLarge(path, MAX_IMAGE_BYTES));
  return { mimeType, base64: readFileSync(path, "base64") };
}
