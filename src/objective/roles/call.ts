import type { SandboxPolicy } from "../../platform/sandbox.ts";

/** One request to an agent, whichever program it is. */
export interface Call {
  prompt: string;
  /** False for a role that only answers. */
  hasTools: boolean;
  workspace: string;
  policy: SandboxPolicy;
  model: string | undefined;
  baseUrl: string | undefined;
  apiKey: string | undefined;
  timeoutSeconds: number;
  maxCost: number;
  signal: AbortSignal | undefined;
  onProgress(text: string): void;
}

export interface Reply {
  text: string;
  /** US dollars, as far as the agent reports them. */
  cost: number;
  /** Why this attempt failed. What no further attempt could mend is thrown instead. */
  failure?: string | undefined;
}
