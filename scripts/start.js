import "./ready.js";

// npm runs scripts in the package's folder, with its own settings exported. Undo both, as if `crux` had been typed.
process.chdir(process.env.INIT_CWD ?? ".");
for (const name of Object.keys(process.env)) {
  if (/^npm_(package|lifecycle|config_(local_)?prefix)/.test(name)) delete process.env[name];
}
await import("../bin/crux.js");
