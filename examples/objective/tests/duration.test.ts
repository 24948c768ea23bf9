import assert from "node:assert/strict";
import test from "node:test";
import { parseDuration } from "../duration.ts";

test("an hour is sixty minutes", () => assert.equal(parseDuration("1h"), parseDuration("60m")));

test("the empty string is no duration", () => assert.throws(() => parseDuration(""), RangeError));
