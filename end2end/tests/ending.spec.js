// The end of a worker's visit: finishing, going back, commenting, reporting and being erased.

import { expect } from "@playwright/test";
import {
  begin,
  box,
  button,
  consent,
  EIGHT_WORDS,
  finish,
  link,
  saveState,
  sidewaysOverflow,
  test,
} from "./site.js";

test.beforeEach(({ site }) => site.openStudy());

test("Finish shows that it is working while the server hangs", async ({ page, site }) => {
  await begin(page, site.link());
  for (const each of await page.locator("textarea").all()) await each.fill(EIGHT_WORDS);
  await expect(saveState(page)).toHaveText("Saved");
  process.kill(site.pid, "SIGSTOP");
  await button(page, "Finish").click();
  await expect(saveState(page)).toHaveText("Sending your work…");
  process.kill(site.pid, "SIGCONT");
  await expect(link(page, "Return to Prolific")).toBeVisible();
});

test("a worker who is erased with the page open is told so", async ({ page, site, context }) => {
  await begin(page, site.link());
  site.run("study erase pilot w0001 --confirm w0001");
  await context.setOffline(true);
  await box(page, 0).fill("after the erasure");
  await expect.poll(() => page.evaluate(() => localStorage.length)).toBeGreaterThan(0);
  await context.setOffline(false);
  await expect(page.getByRole("heading")).toHaveText("What you wrote has been erased");
  expect(await page.evaluate(() => localStorage.length)).toBe(0);
});

test("a comment that cannot be sent stays in its box", async ({ page, site, context }) => {
  await begin(page, site.link());
  await finish(page);
  await page.waitForLoadState("networkidle");
  await box(page, 0).fill("Thank you");
  await context.setOffline(true);
  await button(page, "Send comment").click();
  await expect(page.getByText("Your comment has not been sent")).toBeVisible();
  await context.setOffline(false);
  await button(page, "Send comment").click();
  await expect(page.getByText("Your comment is saved")).toBeVisible();
  expect(site.rows("workers")[0].comment).toBe("Thank you");
});

test("a photo that is hidden as upsetting cannot be enlarged", async ({ page, site }) => {
  await begin(page, site.link());
  await page.locator("a.photo").first().click();
  await expect(page.getByRole("dialog")).toBeVisible();
  await page.keyboard.press("Escape");
  const place = await page.locator("a.photo").first().boundingBox();
  await page.getByText("Report a problem").first().click();
  await page.getByLabel("Problem with photo 1").selectOption("upsetting");
  await page.mouse.click(place.x + 50, place.y + 50);
  await expect(page.locator("a.photo").first()).toBeHidden();
  await expect(page.getByRole("dialog")).toBeHidden();
});

test("a narrow phone with its keyboard open shows the whole box", async ({ page, site }) => {
  await page.setViewportSize({ width: 320, height: 280 });
  await begin(page, site.link());
  await box(page, 1).click();
  await page.keyboard.type(EIGHT_WORDS);
  await expect(box(page, 1)).toBeInViewport({ ratio: 0.99 });
  expect(await sidewaysOverflow(page)).toBe(0);
  await finish(page);
});

test("Back from the last page leads to the last page again", async ({ page, site }) => {
  await begin(page, site.link());
  await finish(page);
  await page.goBack();
  await expect(link(page, "Return to Prolific")).toBeVisible();
});

test.describe("with scripts off", () => {
  test.use({ javaScriptEnabled: false });
  test.skip(
    ({ browserName }) => browserName === "firefox",
    "Playwright loses track of a page that Firefox restores from its back-forward cache",
  );

  test("Back and then Save leaves a later caption alone", async ({ page, site }) => {
    await consent(page, site.link());
    await box(page, 0).fill("too short");
    await button(page, "Finish").click();
    await expect(page.getByText("Not finished yet:")).toBeVisible();
    await box(page, 1).fill("a later caption");
    await button(page, "Save").click();
    await expect(page.getByText("Not finished yet:")).toBeHidden();
    await page.goBack();
    await expect(page.getByText("Not finished yet:")).toBeVisible();
    await box(page, 2).fill("typed after Back");
    await button(page, "Save").click();
    await expect
      .poll(() => site.drafts())
      .toEqual(["too short", "a later caption", "typed after Back"]);
  });

  test("Back to a finish that was refused is no error page, and harms nothing", async ({
    page,
    site,
  }) => {
    await consent(page, site.link());
    await box(page, 0).fill("too short");
    await button(page, "Finish").click();
    await expect(page.getByText("Not finished yet:")).toBeVisible();
    await finish(page);
    await page.goBack();
    await button(page, "Finish").click();
    await expect(link(page, "Return to Prolific")).toBeVisible();
    expect(site.drafts()).toEqual(Array(3).fill(EIGHT_WORDS));
  });
});
