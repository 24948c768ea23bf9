import { isUtf8 } from "node:buffer";

/** A file's text, in a form that gives back the very same bytes. */
export interface DecodedFile {
  /** A byte that is not UTF-8 appears as a lone surrogate, U+DC80 to U+DCFF. The byte-order mark is left out. */
  text: string;
  encode(text: string): Buffer;
}

const STRAY_BASE = 0xdc00;
const STRAY_BYTE = /[\udc80-\udcff]/gu;

const isUtf16 = ([first, second]: Uint8Array): boolean =>
  (first === 0xff && second === 0xfe) || (first === 0xfe && second === 0xff);

export const isBinary = (start: Uint8Array): boolean => !isUtf16(start) && start.subarray(0, 8000).includes(0);

export function decodeFile(bytes: Buffer): DecodedFile {
  if (isUtf16(bytes) && bytes.length % 2 === 0) {
    const inOrder = (some: Buffer): Buffer => (bytes[0] === 0xff ? some : Buffer.from(some).swap16());
    return {
      text: inOrder(bytes).toString("utf16le", 2),
      encode: (text) => inOrder(Buffer.from(`\ufeff${text}`, "utf16le")),
    };
  }
  const whole = isUtf8(bytes) ? bytes.toString() : decodeWithStrays(bytes);
  const mark = whole.startsWith("\ufeff") ? "\ufeff" : "";
  // Stray bytes and no other accents: a single-byte encoding, in which new accents belong too.
  const isLatin1 = !isUtf8(bytes) && !/[^\p{ASCII}\udc80-\udcff]/u.test(whole);
  const encode = (text: string): Buffer =>
    encodeWithStrays(mark + (isLatin1 ? text.replace(/[\x80-\xff]/g, toStray) : text));
  return { text: whole.slice(mark.length), encode };
}

const toStray = (character: string): string => String.fromCharCode(STRAY_BASE + character.charCodeAt(0));

/** The ways in which a model may have seen stray bytes, each as long as the text: through `read`, then `bash`. */
export function appearances(text: string): [asRead: string, asPrinted: string] {
  const asLatin1 = (stray: string): string => String.fromCharCode(stray.charCodeAt(0) - STRAY_BASE);
  return [text.replace(STRAY_BYTE, asLatin1), text.replace(STRAY_BYTE, "\ufffd")];
}

function decodeWithStrays(bytes: Buffer): string {
  const pieces: string[] = [];
  let start = 0;
  for (let at = 0; at < bytes.length; ) {
    const lead = bytes[at] ?? 0;
    const length = lead < 0x80 ? 1 : Math.clz32(~(lead << 24));
    if (lead < 0x80 || isUtf8(bytes.subarray(at, at + length))) {
      at += length;
      continue;
    }
    pieces.push(bytes.toString("utf8", start, at), String.fromCharCode(STRAY_BASE + lead));
    at += 1;
    start = at;
  }
  return pieces.join("") + bytes.toString("utf8", start);
}

function encodeWithStrays(text: string): Buffer {
  const pieces = text.split(/([\udc80-\udcff])/u);
  return Buffer.concat(
    pieces.map((piece, index) => (index % 2 ? Buffer.of(piece.charCodeAt(0) - STRAY_BASE) : Buffer.from(piece))),
  );
}
