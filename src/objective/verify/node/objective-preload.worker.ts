// Loaded before the code under test, in every Node process that runs it.
import assert from "node:assert";
import { register } from "node:module";
import test from "node:test";

register("./objective-loader.worker.js", import.meta.url);

// A suite shares these with the code, which could otherwise turn its assertions into nothing.
for (const shared of [assert, assert.strict, test]) Object.freeze(shared);
