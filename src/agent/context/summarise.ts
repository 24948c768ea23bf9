import { setTimeout as sleep } from "node:timers/promises";
import type { Message } from "../../models/message.ts";
import type { Failure, ModelRequest, Reply } from "../../models/model.ts";
import { SUMMARY_SYSTEM_PROMPT, summaryRequest } from "../prompts.ts";
import { clipText } from "./clip.ts";
import { bytesIn, type Meter, tokensIn } from "./meter.ts";
import { bytesOf } from "./size.ts";
import { digest, transcript } from "./transcript.ts";

const MAX_ATTEMPTS = 3;
/** Rejections are cheap and each halves the request, so they get more attempts than other failures. */
const MAX_REJECTIONS = 4;
const RETRY_WAIT_MS = 1000;
const MAX_RETRY_WAIT_MS = 120_000;
/** The transcript is laid out differently from the conversation that the meter measured. */
const DENSITY_MARGIN = 1.25;
/** A model may reason before it writes, and that counts against the same ceiling. */
const REASONING_ALLOWANCE = 3;
const BYTES_PER_WORD = 8;

export interface SummaryJob {
  task: string;
  previous: string;
  messages: readonly Message[];
  maxBytes: number;
  focus?: string | undefined;
}

export interface Summariser {
  meter: Meter;
  outputLimit: number;
  ask(request: ModelRequest, estimatedInput: number): Promise<Reply | Failure>;
  signal: AbortSignal;
}

export interface Summary {
  method: "summary" | "digest";
  text: string;
  errors: string[];
}

/** Always gives a summary of at most `job.maxBytes`: the model's, even a cut one, or failing that a digest. */
export async function summarise(job: SummaryJob, { meter, outputLimit, ask, signal }: Summariser): Promise<Summary> {
  const errors: string[] = [];
  let room = meter.window;
  let [attempts, rejections] = [0, 0];
  while (attempts < MAX_ATTEMPTS && rejections < MAX_REJECTIONS) {
    const { request, estimatedInput } = sizedRequest(job, meter, room, outputLimit);
    const outcome = await ask(request, estimatedInput);
    if (outcome.kind === "reply" && outcome.text.trim()) {
      return { method: "summary", text: clipText(outcome.text.trim(), job.maxBytes, 0.5), errors };
    }
    errors.push(outcome.kind === "reply" ? "The summary was empty" : outcome.message);
    if (outcome.kind === "fatal") break;
    if (outcome.kind === "overflow" || outcome.kind === "output-limit") {
      rejections += 1;
      room = (estimatedInput + request.maxOutput) / 2;
    } else attempts += 1;
    if (outcome.kind === "transient" && attempts < MAX_ATTEMPTS) {
      await sleep(Math.min(outcome.retryAfterMs ?? RETRY_WAIT_MS * attempts, MAX_RETRY_WAIT_MS), undefined, { signal });
    }
  }
  return { method: "digest", text: digest(job.previous, job.messages, job.maxBytes), errors };
}

/** A request whose history and output together take at most `room` tokens. */
function sizedRequest(job: SummaryJob, meter: Meter, room: number, outputLimit: number) {
  const maxOutput = Math.ceil(Math.min(tokensIn(meter, job.maxBytes) * REASONING_ALLOWANCE, room / 3, outputLimit));
  const inputBytes = bytesIn(meter, (room - maxOutput) / DENSITY_MARGIN) - bytesOf(SUMMARY_SYSTEM_PROMPT);
  const parts = {
    task: clipText(job.task, inputBytes / 6, 0.5),
    previous: clipText(job.previous, inputBytes / 3, 0.5),
    words: Math.ceil(job.maxBytes / BYTES_PER_WORD),
    focus: job.focus,
  };
  const frameBytes = bytesOf(summaryRequest({ ...parts, transcript: "" }));
  const text = summaryRequest({ ...parts, transcript: transcript(job.messages, inputBytes - frameBytes) });
  const request: ModelRequest = {
    system: SUMMARY_SYSTEM_PROMPT,
    messages: [{ role: "user", text }],
    tools: [],
    maxOutput,
    reasoning: "off",
  };
  return { request, estimatedInput: tokensIn(meter, bytesOf(SUMMARY_SYSTEM_PROMPT + text)) };
}
