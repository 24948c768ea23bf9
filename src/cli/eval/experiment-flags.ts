import { PartialSettings } from "../../agent/settings/schema.ts";
import { type Experiment, loadExperiment } from "../../eval/launch/experiment.ts";
import { type FlagValues, flag } from "../flags.ts";
import { jsonFlag } from "./output.ts";

export const EXPERIMENT_HELP = "EXPERIMENT is a YAML file, or a ready one: starter, terminal-bench or navigation.";

export const experimentFlags = {
  model: flag.text("ID", "The model, for arms that name none of their own"),
  "base-url": flag.text("URL", "An OpenAI-compatible server, for arms that name none of their own"),
  dataset: flag.text("DATASET", "A folder of tasks or a registry's dataset, in place of the file's"),
  environment: flag.text("NAME", "docker, bubblewrap, daytona, modal, gke or another, in place of the file's"),
  "max-cost": flag.amount("DOLLARS", "Stop once all arms together have spent this"),
  out: flag.text("FOLDER", "Where the results go; jobs/NAME by default"),
  json: jsonFlag,
};

export function experimentFrom(source: string, flags: FlagValues<typeof experimentFlags>): Experiment {
  return loadExperiment(source, { ...flags, baseUrl: flags["base-url"], maxCost: flags["max-cost"] }, PartialSettings);
}
