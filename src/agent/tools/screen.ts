import { setTimeout as sleep } from "node:timers/promises";
import { spawn } from "@lydell/node-pty";
import xterm from "@xterm/headless";
import { killTree, markedEnvironment } from "../../platform/process-tree.ts";
import type { CommandLine } from "../../platform/sandbox.ts";

const SIZE = { cols: 100, rows: 30 };
/** The screen is taken as finished once the program has been quiet for this long. */
const SETTLE_MS = 300;
/** Programs tell the Escape key from an escape sequence by the pause after it. */
const ESCAPE_PAUSE_MS = 120;
const POLL_MS = 25;

const KEYS: Record<string, string> = {
  ...{ enter: "\r", cr: "\r", esc: "\x1b", tab: "\t", bs: "\x7f", space: " ", lt: "<", del: "\x1b[3~" },
  ...{ pageup: "\x1b[5~", pagedown: "\x1b[6~", f1: "\x1bOP", f2: "\x1bOQ", f3: "\x1bOR", f4: "\x1bOS" },
  ...Object.fromEntries([15, 17, 18, 19, 20, 21, 23, 24].map((code, index) => [`f${index + 5}`, `\x1b[${code}~`])),
};
const CURSOR_KEYS: Record<string, string> = { up: "A", down: "B", right: "C", left: "D", home: "H", end: "F" };

/** What a terminal sends for `<Name>`, or undefined if that is ordinary text. */
function keySequence(name: string, hasApplicationCursor: boolean): string | undefined {
  const key = name.toLowerCase();
  if (Object.hasOwn(CURSOR_KEYS, key)) return `\x1b${hasApplicationCursor ? "O" : "["}${CURSOR_KEYS[key]}`;
  if (/^c-[a-z@[\]\\^_]$/.test(key)) return String.fromCharCode(key.charCodeAt(2) & 0x1f);
  if (/^[ma]-.$/.test(key)) return `\x1b${name[2]}`;
  return Object.hasOwn(KEYS, key) ? KEYS[key] : undefined;
}

/** A program in a pseudo-terminal, with an emulator that renders what it draws. */
export class Screen {
  exitCode: number | undefined;
  readonly #terminal = new xterm.Terminal({ ...SIZE, scrollback: 0, allowProposedApi: true });
  readonly #pty: ReturnType<typeof spawn>;
  readonly #mark: string;
  #lastOutputAt = 0;

  constructor({ program, args }: CommandLine, options: { cwd: string; env: NodeJS.ProcessEnv; mark: string }) {
    this.#mark = options.mark;
    const env = markedEnvironment(options.env, options.mark);
    this.#pty = spawn(program, args, { ...SIZE, name: "xterm-256color", cwd: options.cwd, env });
    this.#pty.onData((data) => {
      this.#lastOutputAt = performance.now();
      // Waiting for the emulator keeps a flood of output from piling up in memory.
      this.#pty.pause();
      this.#terminal.write(data, () => this.#pty.resume());
    });
    this.#pty.onExit(({ exitCode, signal }) => {
      this.exitCode = signal ? 128 + signal : exitCode;
    });
    // The emulator answers queries, such as for the cursor's position, on which editors wait.
    this.#terminal.onData((answer) => this.#pty.write(answer));
  }

  async type(keys: string): Promise<void> {
    for (const piece of keys.split(/(<[^<>\s]+>)/)) {
      const isKey = /^<[^<>\s]+>$/.test(piece);
      const sequence = isKey
        ? keySequence(piece.slice(1, -1), this.#terminal.modes.applicationCursorKeysMode)
        : undefined;
      if (piece) this.#pty.write(sequence ?? piece.replaceAll("\n", "\r"));
      if (sequence === "\x1b") await sleep(ESCAPE_PAUSE_MS);
    }
  }

  /** Waits at least `minMs`, and then until the program has drawn something and gone quiet, or `maxMs` is up. */
  async settle({ minMs, maxMs }: { minMs: number; maxMs: number }, signal: AbortSignal): Promise<void> {
    const startedAt = performance.now();
    const isQuiet = (): boolean => {
      const now = performance.now();
      return (
        now - startedAt >= minMs && this.#lastOutputAt > 0 && now - Math.max(startedAt, this.#lastOutputAt) >= SETTLE_MS
      );
    };
    while (this.exitCode === undefined && !isQuiet() && performance.now() - startedAt < maxMs) {
      await sleep(POLL_MS, undefined, { signal });
    }
    await new Promise<void>((resolve) => this.#terminal.write("", resolve));
  }

  view(): { text: string; row: number; column: number } {
    const buffer = this.#terminal.buffer.active;
    const rows = Array.from({ length: SIZE.rows }, (_, row) =>
      buffer.getLine(buffer.baseY + row)?.translateToString(true),
    );
    return { text: rows.join("\n").trimEnd(), row: buffer.cursorY + 1, column: buffer.cursorX + 1 };
  }

  kill(): void {
    killTree({ pid: this.exitCode === undefined ? this.#pty.pid : undefined, mark: this.#mark });
  }
}
