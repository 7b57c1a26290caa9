// The server credits nothing beyond its own clock, so these tests have to let real time pass. They
// compare what was credited with what they measured, so a slow machine does not fail them.

import { expect } from "@playwright/test";
import { begin, box, button, finish, hydrated, test } from "./site.js";

test("ten seconds, a reload and five more make about fifteen", async ({ page, site }) => {
  await site.openStudy();
  const start = Date.now();
  await begin(page, site.link());
  await page.waitForTimeout(10_000);
  await page.reload();
  await hydrated(page);
  await page.waitForTimeout(5_000);
  await finish(page);

  const { seconds, time_source } = site.rows("workers")[0];
  expect(time_source).toBe("browser");
  expect(Number(seconds)).toBeGreaterThanOrEqual(15);
  expect(Number(seconds)).toBeLessThanOrEqual(Math.ceil((Date.now() - start) / 1000));
});

test("two tabs count once, and time away not at all", async ({ page, site, context }) => {
  await site.openStudy();
  await begin(page, site.link());
  const second = await context.newPage();
  await second.goto(site.link());
  await hydrated(second);
  await page.waitForTimeout(5_000);
  for (const tab of [second, page]) await tab.goto(site.url);
  await page.waitForTimeout(5_000);
  await page.goto(site.link());
  await hydrated(page);
  await finish(page);

  const { seconds, elapsed_seconds } = site.rows("workers")[0];
  expect(Number(seconds)).toBeGreaterThanOrEqual(5);
  expect(elapsed_seconds - seconds).toBeGreaterThanOrEqual(4);
});

test("idling does not count, and pasting is noted", async ({ page, site }) => {
  await site.openStudy('idle_after = "1s"');
  await page.setContent("<textarea>pasted text</textarea>");
  await page.getByRole("textbox").press("ControlOrMeta+a");
  await page.getByRole("textbox").press("ControlOrMeta+c");
  await begin(page, site.link());
  await box(page, 0).press("ControlOrMeta+v");
  await page.waitForTimeout(8_000);
  await finish(page);

  const { seconds, elapsed_seconds, pasted_percent } = site.rows("workers")[0];
  expect(elapsed_seconds - seconds).toBeGreaterThanOrEqual(6);
  expect(pasted_percent).toBe("10");
});

test("a break is not paid though Save is pressed before the script", async ({ page, site }) => {
  await site.openStudy();
  await begin(page, site.link());
  await page.goto(site.url);
  await page.waitForTimeout(8_000);
  site.blocksBundle = true;
  await page.route("**/*.wasm", (route) => route.abort());
  await page.goto(site.link());
  await box(page, 0).fill("typed early");
  await button(page, "Save").click();
  await expect(page.getByText("2 words · 6 more needed")).toBeVisible();
  await page.unroute("**/*.wasm");
  await hydrated(page);
  await finish(page);

  const { seconds, elapsed_seconds } = site.rows("workers")[0];
  expect(elapsed_seconds - seconds).toBeGreaterThanOrEqual(6);
});
