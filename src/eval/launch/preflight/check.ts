export type CheckName = "endpoint" | "window" | "tool calls" | "output cap" | "budget" | "harness" | "environment";

export interface Check {
  name: CheckName;
  /** The model or arm that it concerns. */
  subject: string;
  status: "ok" | "warning" | "failed";
  finding: string;
  /** What to do about a warning or a failure. */
  fix?: string;
}

/** The three outcomes of one check. A warning or a failure cannot be made without its fix. */
export function outcomes(name: CheckName, subject: string) {
  return {
    ok: (finding: string): Check => ({ name, subject, status: "ok", finding }),
    warning: (finding: string, fix: string): Check => ({ name, subject, status: "warning", finding, fix }),
    failed: (finding: string, fix: string): Check => ({ name, subject, status: "failed", finding, fix }),
  };
}

export const hasFailed = (checks: readonly Check[]): boolean => checks.some((check) => check.status === "failed");
