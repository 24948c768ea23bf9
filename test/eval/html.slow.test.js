import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { findProgram } from "../../src/platform/process.ts";
import { workspace } from "../support/crux.js";
import { attempts, jobFiles } from "./jobs.js";

const executablePath = process.env.CHROMIUM ?? findProgram("chromium") ?? findProgram("google-chrome");
const MARKUP = `"'></pre></script><!--<img src=x onerror="document.title='ran'"><b>&amp;`;

const trajectory = (steps) => ({ "agent/trajectory.json": JSON.stringify({ steps }) });

describe.skipIf(!executablePath)("in Chromium", () => {
  let browser;
  beforeAll(async () => {
    browser = await chromium.launch({
      executablePath,
      args: ["--disable-background-networking", "--disable-component-update"],
    });
  });
  afterAll(() => browser.close());

  /** Opens the page that a command writes, and fails the test if it logs an error or asks for anything else. */
  async function open(files, args, options) {
    const place = workspace(files);
    expect((await place.crux(["eval", ...args, "--html", "page.html"])).code).toBe(0);
    const page = await browser.newPage(options);
    const url = pathToFileURL(place.path("page.html")).href;
    const complaints = [];
    page.on("console", (message) => complaints.push(message.text()));
    page.on("pageerror", (error) => complaints.push(error.message));
    page.on("request", (request) => request.url().startsWith(url) || complaints.push(request.url()));
    onTestFinished(() => expect(complaints).toEqual([]));
    await page.goto(url);
    return page;
  }

  const ARMS = {
    ...jobFiles("before", attempts({ alpha: "00", beta: "11", gamma: "00" })),
    ...jobFiles("after", attempts({ alpha: "10", beta: "11", gamma: "00" })),
  };

  test("a comparison shows its verdict, plots and a grid that can be filtered", async () => {
    const page = await open(ARMS, ["compare", "before", "after"]);
    expect(await page.innerText("#verdict")).toMatch(/^No difference was shown: 1 win and 0 losses in 3 tasks/);
    const row = page.getByRole("img", { name: "after: 50.0%" });
    const [axis, dot] = [await row.boundingBox(), await row.locator("circle").boundingBox()];
    expect((dot.x + dot.width / 2 - axis.x) / axis.width).toBeCloseTo(0.5, 1);

    const tasks = () => page.locator("#grid tbody tr:visible th").allInnerTexts();
    expect(await page.locator("#grid tbody tr").first().locator("td").allInnerTexts()).toEqual([
      expect.stringMatching(/^✗\s*✗$/),
      expect.stringMatching(/^✓\s*✗$/),
    ]);
    await page.selectOption("#outcome", "mixed");
    expect(await tasks()).toEqual(["alpha"]);
    await page.selectOption("#outcome", "");
    await page.fill("#search", "GAM");
    expect(await tasks()).toEqual(["gamma"]);
  });

  test("a trial opens by keyboard or by link, and all of its text stays text", async () => {
    const call = { function_name: MARKUP, arguments: { command: MARKUP } };
    const files = trajectory([
      { source: "agent", message: MARKUP, tool_calls: [call], observation: { results: [{ content: MARKUP }] } },
    ]);
    const trial = {
      task: MARKUP.replaceAll("/", ""),
      folder: "<i>&__1",
      model: MARKUP,
      exception: ["RuntimeError", MARKUP],
      output: MARKUP,
      files,
    };
    const page = await open(jobFiles("<b>job", [trial]), ["report", "<b>job"]);
    await page.locator("#grid button").press("Enter");
    await page.reload();
    expect(await page.innerText("#detail .evidence")).toBe(`environment: RuntimeError: ${MARKUP}`);
    expect(await page.locator("#detail pre").allTextContents()).toEqual([MARKUP, MARKUP, MARKUP, MARKUP]);
    expect(await page.title()).toBe("<b>job");
    expect(await page.locator("img").count()).toBe(0);
  });

  test("a very long trajectory keeps both ends, and says what is left out", async () => {
    const steps = Array.from({ length: 500 }, (_, index) => ({
      source: "agent",
      message: `step ${index} ${"x".repeat(9000)}`,
    }));
    const page = await open(jobFiles("job", [{ files: trajectory(steps) }]), ["report", "job"]);
    await page.click("#grid button");
    expect(await page.innerText("#detail")).toMatch(
      /step 0 .*characters left out.*entries; see agent\/trajectory.json.*step 499 /s,
    );
  });

  test("on a phone, nothing runs off the page", async () => {
    const page = await open(ARMS, ["compare", "before", "after"], { viewport: { width: 375, height: 700 } });
    await page.click("#grid button");
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
  });
});
