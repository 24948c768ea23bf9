import { columns } from "../platform/format.ts";
import type { Catalogue, Command } from "./command.ts";
import { globalFlags } from "./flags.ts";

export function catalogueHelp(name: string, summary: string, catalogue: Catalogue): string {
  return [
    summary,
    `Usage: ${name} COMMAND [flags]`,
    `Commands:\n${columns(Object.entries(catalogue).map(([word, entry]) => [`  ${word}`, entry.summary]))}`,
    `Run "${name} COMMAND --help" for a command's flags and examples.`,
  ].join("\n\n");
}

export function commandHelp(name: string, command: Command): string {
  const flags = Object.entries({ ...command.flags, ...globalFlags }).map(([long, { short, value, help }]) => [
    `  ${short ? `-${short}, ` : ""}--${long}${value ? ` ${value}` : ""}`,
    help,
  ]);
  return [
    command.description,
    `Usage: ${[name, command.args, "[flags]"].filter(Boolean).join(" ")}`,
    `Flags:\n${columns(flags)}`,
    `Examples:\n${command.examples.map((example) => `  ${example}`).join("\n")}`,
  ].join("\n\n");
}
