import { expect, test } from "vitest";
import { runTask } from "../support/agent.js";
import { bash, call } from "../support/model.js";

test("an exported session shows its work, and nothing in it can become markup", async () => {
  const hostile = `<pre><script>alert(1)</script> <img src=x onerror=alert(1)> "</title></details>`;
  const answer = `**Bold** ${hostile} [bad](javascript:alert(1)) ![beacon](https://example.com/a.png) [good](https://example.com)`;
  const script = [
    { reasoning: hostile, ...bash(`echo '${hostile}'`) },
    call("write", { path: "a", content: hostile }),
    answer,
  ];
  const { place } = await runTask(script, { task: hostile });
  const { stdout } = await place.crux(["export"]);
  const page = place.read(stdout.trim());

  expect(page).toMatch(/<strong>Bold<\/strong>.*<a href="https:\/\/example\.com"/);
  expect(page).toContain('<span class="added">+&#60;pre');
  expect(page).not.toMatch(/<script|<img|href="javascript/);
  expect(page.match(/<\/details>/g)).toHaveLength(page.match(/<details/g).length);
});
