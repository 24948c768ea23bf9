import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { guarded } from "../guarded.ts";
import { type HeadlessJob, runHeadless } from "./headless.ts";

// When memory runs out the kernel should pick this process, which can be resumed, over its supervisor.
await writeFile("/proc/self/oom_score_adj", "250", { flag: "r+" }).catch(() => {});

const [job] = (await once(process, "message")) as [HeadlessJob];
process.once("disconnect", () => process.kill(process.pid, "SIGTERM"));
process.channel?.unref();
process.exitCode = await guarded((interruption) => runHeadless(job, interruption()));
