import { setFlagsFromString } from "node:v8";

/**
 * For a process that mostly waits. V8 would let its short-lived garbage take over 100 MB, and starting a command
 * forks the process, which takes longer the more memory it holds.
 */
export function keepHeapSmall(): void {
  setFlagsFromString("--semi-space-growth-factor=1");
  setFlagsFromString("--heap-growing-percent=30");
}
