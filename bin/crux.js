#!/usr/bin/env node
// CommonJS, with the two commonest questions answered from text that the build saved: starting the ES module loader
// alone takes half as long as starting Node.
const { readFileSync, writeSync } = require("node:fs");

const SAVED = { "--version": "version", "-V": "version", "--help": "help", "-h": "help" };
const words = process.argv.slice(2);

function answerAtOnce() {
  if (words.length !== 1 || !Object.hasOwn(SAVED, words[0])) return false;
  try {
    return writeSync(1, readFileSync(`${__dirname}/../dist/${SAVED[words[0]]}.txt`, "utf8")) > 0;
  } catch {
    return false;
  }
}

if (!answerAtOnce()) import("../dist/crux.js");
