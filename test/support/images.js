import { crc32, deflateSync } from "node:zlib";

function chunk(type, data) {
  const body = Buffer.concat([Buffer.from(type), data]);
  const word = (value) => Buffer.from(Uint32Array.of(value).buffer).reverse();
  return Buffer.concat([word(data.length), body, word(crc32(body))]);
}

/** One red pixel. */
export const PNG = Buffer.concat([
  Buffer.from("\x89PNG\r\n\x1a\n", "latin1"),
  chunk("IHDR", Buffer.of(0, 0, 0, 1, 0, 0, 0, 1, 8, 2, 0, 0, 0)),
  chunk("IDAT", deflateSync(Buffer.of(0, 255, 0, 0))),
  chunk("IEND", Buffer.of()),
]);
