import { basename, join } from "node:path";
import { configFolder, homeFolder } from "../../platform/paths.ts";
import { userActions } from "../tools/wording.ts";
import { entriesOf, readMarkdown } from "./markdown.ts";
import { findSkills } from "./skills.ts";

/** A prompt that the user starts as `/name arguments`. */
export interface Template {
  name: string;
  description: string;
  body: string;
}

/** Skills, then the user's templates, then the project's. A later one of the same name wins. */
export async function findTemplates(workspace: string, warn: (text: string) => void): Promise<Template[]> {
  const byName = new Map<string, Template>();
  for (const { name, description, path } of await findSkills(workspace, () => {})) {
    byName.set(name, { name, description, body: userActions.useSkill(path) });
  }
  const folders = [
    join(homeFolder(), ".claude", "commands"),
    join(configFolder(), "prompts"),
    join(workspace, ".claude", "commands"),
    join(workspace, ".crux", "prompts"),
  ];
  for (const path of entriesOf(folders).filter((one) => one.endsWith(".md"))) {
    const file = await readMarkdown(path, warn);
    if (!file) continue;
    const name = basename(path, ".md");
    byName.set(name, { name, description: file.fields.description ?? file.body.split("\n")[0] ?? "", body: file.body });
  }
  return [...byName.values()];
}

/** The prompt that `/name arguments` stands for, or undefined if the text names no template. */
export function expandTemplate(text: string, templates: readonly Template[]): string | undefined {
  const [, name, rest = ""] = /^\/(\S+)\s*(.*)$/s.exec(text.trim()) ?? [];
  const body = templates.find((template) => template.name === name)?.body;
  if (body === undefined) return undefined;
  const placeholder = /\$(ARGUMENTS|@|[1-9])/g;
  if (!body.match(placeholder)) return `${body}\n\n${rest}`.trim();
  const words = [...rest.matchAll(/"([^"]*)"|'([^']*)'|\S+/g)].map((match) => match[1] ?? match[2] ?? match[0]);
  return body.replace(placeholder, (_, which: string) => (/\d/.test(which) ? (words[Number(which) - 1] ?? "") : rest));
}
