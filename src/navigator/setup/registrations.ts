// Adding the server to a client's settings, and taking it out, as functions of the file's text.
import { applyEdits, modify, type ParseError, parse as parseJson, printParseErrorCode } from "jsonc-parser";
import { parse as parseToml, TomlError } from "smol-toml";
import { UsageError } from "../../platform/errors.ts";
import { insertBlock, lineEndingOf, withBlock, withoutBlock } from "./marked-block.ts";

export interface Launch {
  command: string;
  args: string[];
}

/** A reversible change to one file. */
export interface Edit {
  file: string;
  apply(text: string): string;
  undo(text: string): string;
}

const isTable = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export function noteEdit(file: string, note: string): Edit {
  return { file, apply: (text) => withBlock(text, note, file), undo: (text) => withoutBlock(text, file) };
}

/** Without these, Codex may start a turn before the server is ready, or hide its tools behind a search. */
const CODEX_KEYS = { required: true, startup_timeout_sec: 30, omit_tools_from: ["deferred"] };

const tomlLines = (entries: [string, unknown][]): string =>
  entries.map(([key, value]) => `${key} = ${JSON.stringify(value)}`).join("\n");

function codexServer(text: string, file: string): unknown {
  try {
    const servers = parseToml(text).mcp_servers;
    return isTable(servers) ? servers.crux : undefined;
  } catch (cause) {
    if (!(cause instanceof TomlError)) throw cause;
    throw new UsageError(`${file}:${cause.line}: ${cause.message.split("\n")[0]}. Correct it and try again.`, {
      cause,
    });
  }
}

export function codexEdit(file: string, launch: Launch): Edit {
  function apply(text: string): string {
    const theirs = withoutBlock(text, file);
    const existing = codexServer(theirs, file);
    if (!isTable(existing))
      return withBlock(text, `[mcp_servers.crux]\n${tomlLines(Object.entries({ ...launch, ...CODEX_KEYS }))}`, file);
    const missing = Object.entries(CODEX_KEYS).filter(([key]) => !(key in existing));
    if (missing.length === 0) return theirs;
    const header = /^[ \t]*\[\s*["']?mcp_servers["']?\s*\.\s*["']?crux["']?\s*\].*(\r?\n|$)/m.exec(theirs);
    if (!header)
      throw new UsageError(
        `${file}: mcp_servers.crux is not a [table] of its own, so add these keys by hand:\n${tomlLines(missing)}`,
      );
    return insertBlock(theirs, header.index + header[0].length, tomlLines(missing));
  }
  return {
    file,
    apply(text) {
      const result = apply(text);
      codexServer(result, file);
      return result;
    },
    undo: (text) => withoutBlock(text, file),
  };
}

function readSettings(text: string, file: string, section: string): Record<string, unknown> {
  const errors: ParseError[] = [];
  const settings: unknown = parseJson(text, errors, { allowTrailingComma: true, allowEmptyContent: true }) ?? {};
  const [error] = errors;
  if (error) {
    const line = text.slice(0, error.offset).split("\n").length;
    throw new UsageError(
      `${file}:${line}: not valid JSON (${printParseErrorCode(error.error)}). Correct it and try again.`,
    );
  }
  const servers = isTable(settings) ? (settings[section] === undefined ? {} : settings[section]) : undefined;
  if (!isTable(servers))
    throw new UsageError(`${file}: the file and its "${section}" must each be an object. Correct it and try again.`);
  return servers;
}

/** Edits JSON in place, keeping its comments and layout, and any other keys that the user gave the server. */
export function jsonEdit(file: string, section: string, server: Record<string, unknown>): Edit {
  const set = (text: string, path: string[], value: unknown): string => {
    const indent = /^[ \t]+/m.exec(text)?.[0] ?? "  ";
    const formattingOptions = { eol: lineEndingOf(text), insertSpaces: indent[0] === " ", tabSize: indent.length };
    return applyEdits(text, modify(text, [section, ...path], value, { formattingOptions }));
  };
  return {
    file,
    apply(text) {
      const existing = readSettings(text, file, section).crux;
      const wanted = { ...(isTable(existing) && existing), ...server };
      return JSON.stringify(existing) === JSON.stringify(wanted)
        ? text
        : set(text.trim() ? text : "{}\n", ["crux"], wanted);
    },
    undo: (text) => ("crux" in readSettings(text, file, section) ? set(text, ["crux"], undefined) : text),
  };
}
