const PRINT_FLAGS = ["-p", "--print"];
const OWN_FLAGS = ["--help", "-h"];

/** Spells out the command that the short forms mean: plain `crux`, `crux -p`, `crux "a message"`, `crux --cwd X run`. */
export function withCommand(words: readonly string[], isTerminal: boolean): string[] {
  const flagCount = leadingGlobalFlags(words);
  const [globals, [first, ...rest]] = [words.slice(0, flagCount), words.slice(flagCount)];
  if (first !== undefined && OWN_FLAGS.includes(first)) return [first];

  const isCommand = first !== undefined && !first.startsWith("-") && !/\s/.test(first);
  if (isCommand) {
    const end = rest.includes("--") ? rest.indexOf("--") : rest.length;
    return [first, ...rest.toSpliced(end, 0, ...globals)];
  }
  if (words.some((word) => PRINT_FLAGS.includes(word)))
    return ["print", ...words.filter((word) => !PRINT_FLAGS.includes(word))];
  // MCP clients start plain `crux`, or `crux --profile full`.
  const isForMcp = first === undefined ? !isTerminal : first.startsWith("--profile");
  return [isForMcp ? "mcp" : "chat", ...words];
}

function leadingGlobalFlags(words: readonly string[]): number {
  const [first = ""] = words;
  const length = first === "--cwd" ? 2 : Number(first === "--offline" || first.startsWith("--cwd="));
  return length && length + leadingGlobalFlags(words.slice(length));
}
