import { UsageError } from "../platform/errors.ts";

export interface Flag<Value> {
  help: string;
  /** The name of its value in the help, such as `FILE`. A flag without one is a switch. */
  value?: string;
  short?: string;
  choices?: readonly string[];
  /** Turns every value given for the flag, possibly none, into what the command receives. */
  read(given: readonly string[], name: string): Value;
}

export type Flags = Record<string, Flag<unknown>>;
export type FlagValues<F extends Flags> = { [Name in keyof F]: ReturnType<F[Name]["read"]> };

/** A flag with one value; when it is repeated, the last wins. `convert` gives undefined for a bad value. */
function single<Value>(value: string, help: string, expected: string, convert: (text: string) => Value | undefined) {
  const read = (given: readonly string[], name: string): Value | undefined => {
    const text = given.at(-1);
    if (text === undefined) return undefined;
    const converted = text.trim() === "" ? undefined : convert(text);
    if (converted === undefined) throw new UsageError(`--${name} must be ${expected}, not "${text}".`);
    return converted;
  };
  return { value, help, read } satisfies Flag<Value | undefined>;
}

export const flag = {
  switch: (help: string): Flag<boolean> => ({ help, read: (given) => given.length > 0 }),

  text: (value: string, help: string): Flag<string | undefined> => single(value, help, "some text", (text) => text),

  /** May be repeated. */
  list: (value: string, help: string): Flag<string[]> => ({ value, help, read: (given) => [...given] }),

  integer: (value: string, help: string, min = 1): Flag<number | undefined> =>
    single(value, help, `a whole number of at least ${min}`, (text) => {
      const number = Number(text.replace(/(?<=\d)[_,](?=\d{3}\b)/g, ""));
      return Number.isSafeInteger(number) && number >= min ? number : undefined;
    }),

  /** Zero or more, with a fraction if need be: seconds, dollars. */
  amount: (value: string, help: string): Flag<number | undefined> =>
    single(value, help, "a number, zero or more", (text) =>
      Number.isFinite(Number(text)) && Number(text) >= 0 ? Number(text) : undefined,
    ),

  choice: <const Choice extends string>(choices: readonly Choice[], help: string): Flag<Choice | undefined> => ({
    ...single(choices.join("|"), help, `one of ${choices.join(", ")}`, (text) => choices.find((one) => one === text)),
    choices,
  }),
};

/** Flags that every command takes. */
export const globalFlags = {
  cwd: flag.text("FOLDER", "Work in this folder instead of the current one"),
  offline: flag.switch("Never download a model or tool"),
  help: { ...flag.switch("Show this help"), short: "h" },
};
