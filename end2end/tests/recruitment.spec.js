// Studies that recruit through a panel or from anyone, with questions and further batches.

import { expect } from "@playwright/test";
import {
  begin,
  box,
  button,
  EIGHT_WORDS,
  expectAccessible,
  hydrated,
  link,
  saveState,
  signInAs,
  test,
} from "./site.js";

const CONDITION = '[[conditions]]\nname = "first"\npreset = "ours"';

async function fillAndFinish(page) {
  for (const each of await page.locator("textarea").all()) await each.fill(EIGHT_WORDS);
  await button(page, "Finish").click();
  await expect(page.getByRole("heading", { level: 1 })).toContainText("Thank you");
}

test("a panel's worker answers the questions, does two batches and goes back", async ({
  page,
  site,
}) => {
  await site.openStudyWith(`recruitment = "panel"\nhourly_rate = 12\ncurrency = "EUR"
    images_per_worker = 2\nsubmissions_per_participant = 2
    return_url = "https://panel.example/done?who={participant}"\n${CONDITION}
    questions = "Should you count things?\\n- [x] Yes\\n- [ ] No"`);
  await page.goto(`${site.url}/s/pilot?id=ana%20%26%20ben`);
  await button(page, "I agree to take part").click();

  await expect(page.getByRole("region", { name: "Instructions" })).toBeInViewport();
  await expectAccessible(page);
  await page.getByLabel("No", { exact: true }).check();
  await button(page, "Continue").click();
  await expect(page.getByRole("alert")).toContainText("one more try");
  await page.getByLabel("Yes", { exact: true }).check();
  await button(page, "Continue").click();
  await hydrated(page);
  await fillAndFinish(page);

  await expectAccessible(page);
  await button(page, "Describe more photos").click();
  await hydrated(page);
  await fillAndFinish(page);
  await expect(button(page, "Describe more photos")).toHaveCount(0);
  await expect(link(page, "Complete the study")).toHaveAttribute(
    "href",
    "https://panel.example/done?who=ana%20%26%20ben",
  );

  await signInAs(page, site, "researcher");
  await page.goto(`${site.url}/admin/studies/pilot/pay`);
  await expect(page.getByRole("row", { name: /ana & ben/ })).toContainText("€4.00");
  await expectAccessible(page);
  await link(page, "Submissions").click();
  await page.getByLabel("Choose w0001/2").check();
  await page.getByLabel("Reason to exclude").fill("a test");
  await expectAccessible(page);
  await button(page, "Exclude chosen").click();
  await expect(page.getByRole("status")).toContainText("Excluded 2 submissions.");
});

test("an open study survives a double click, a reload and a closed tab", async ({
  browser,
  context,
  page,
  site,
}) => {
  await site.openStudyWith(`recruitment = "open"\nhourly_rate = 0\n${CONDITION}`);
  await page.goto(`${site.url}/s/pilot`);
  await button(page, "I agree to take part").dblclick();
  await hydrated(page);
  await box(page, 0).fill("so far");
  await expect(saveState(page)).toHaveText("Saved");
  await page.reload();
  const ownLink = await page.locator(".own-link a").first().textContent();
  await expectAccessible(page);
  await page.close();

  const reopened = await context.newPage();
  await reopened.goto(`${site.url}/s/pilot`);
  await expect(reopened.getByText("so far")).toHaveCount(0);
  await expectAccessible(reopened);
  await link(reopened, "Yes, go to my work").click();
  await expect(box(reopened, 0)).toHaveValue("so far");
  const otherDevice = await (await browser.newContext()).newPage();
  await otherDevice.goto(ownLink);
  await expect(box(otherDevice, 0)).toHaveValue("so far");
  await hydrated(reopened);
  await fillAndFinish(reopened);
  expect(site.rows("workers").map((row) => row.status)).toEqual(["counted"]);
});

test("leaving the page before each caption is a signal, and leaving once is not", async ({
  page,
  site,
}) => {
  await site.openStudy("captions_per_image = 2");
  for (const [number, leavings] of [
    [1, 3],
    [2, 1],
  ]) {
    await begin(page, site.link(number));
    for (const index of [0, 1, 2]) {
      if (index < leavings) await page.evaluate(() => window.dispatchEvent(new Event("blur")));
      await box(page, index).fill(EIGHT_WORDS);
    }
    await fillAndFinish(page);
  }
  expect(site.rows("workers").map((row) => row.signals.includes("left_page"))).toEqual([
    true,
    false,
  ]);
});
