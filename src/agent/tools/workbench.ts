import { join, resolve } from "node:path";
import type { Secrets } from "../../models/secrets.ts";
import { homeFolder } from "../../platform/paths.ts";
import type { Permissions } from "../permissions/permissions.ts";

/** Where the tools work, and what they may touch. */
export interface Workbench {
  readonly workspace: string;
  readonly sessionId: string;
  readonly permissions: Permissions;
  readonly secrets: Secrets;
  /** 0 for no limit. */
  readonly commandTimeoutMs: number;
  readonly seesImages: boolean;
}

export function resolvePath(workspace: string, path: string): string {
  return /^~([/\\]|$)/.test(path) ? join(homeFolder(), path.slice(1)) : resolve(workspace, path);
}

/** Marks a call's processes, so that a later Crux can still find them if this one is killed. */
export const markOf = (sessionId: string, callId: string): string => `${sessionId}/${callId.replace(/\W/g, "_")}`;
