import { open } from "node:fs/promises";
import * as v from "valibot";

const Tensor = v.object({
  dtype: v.picklist(["BF16", "F32"], "only BF16 and F32 weights can be converted"),
  shape: v.array(v.number()),
  data_offsets: v.tuple([v.number(), v.number()]),
});

export interface StoredTensor {
  name: string;
  shape: number[];
  read(): Promise<Float32Array>;
}

async function readRange(path: string, start: number, end: number): Promise<ArrayBuffer> {
  const file = await open(path);
  const bytes = new Uint8Array(end - start);
  await file.read(bytes, 0, bytes.length, start).finally(() => file.close());
  return bytes.buffer;
}

/** The file is a length, a JSON index of that length, and then the tensors' bytes. */
export async function listTensors(path: string): Promise<StoredTensor[]> {
  const dataStart = 8 + Number(new BigUint64Array(await readRange(path, 0, 8))[0]);
  const { __metadata__: _, ...index } = JSON.parse(Buffer.from(await readRange(path, 8, dataStart)).toString());
  return Object.entries(v.parse(v.record(v.string(), Tensor), index)).map(([name, { dtype, shape, data_offsets }]) => ({
    name,
    shape,
    async read() {
      const bytes = await readRange(path, dataStart + data_offsets[0], dataStart + data_offsets[1]);
      return dtype === "F32" ? new Float32Array(bytes) : widen(new Uint16Array(bytes));
    },
  }));
}

/** BF16 is the upper half of a 32-bit float. */
function widen(halves: Uint16Array): Float32Array {
  const words = new Uint32Array(halves.length);
  for (let at = 0; at < halves.length; at++) words[at] = (halves[at] ?? 0) << 16;
  return new Float32Array(words.buffer);
}
