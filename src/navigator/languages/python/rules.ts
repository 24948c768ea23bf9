import { Library } from "../../link/library.ts";
import type { Rules } from "../../link/rules.ts";
import { description } from "./library.ts";
import { PythonModules } from "./modules.ts";

export const rules: Rules = {
  modules: (project) => new PythonModules(project),
  library: new Library(description),
  isDynamic: true,
  locateDependency: async (name, project) => (await import("./installed.ts")).locateInstalled(name, project),
};
