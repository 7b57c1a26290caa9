// One study that is typed, spoken and written among lookalikes, and its guess, from links to the report.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import {
  button,
  CODE,
  EIGHT_WORDS,
  expectAccessible,
  finish,
  hydrated,
  link,
  sidewaysOverflow,
  signInAs,
} from "./site.js";
import { passCheck, speak, TRANSCRIPT, test } from "./sound.js";

const condition = (name, rest = "") =>
  `[[conditions]]\nname = "${name}"\ninstructions = "Describe it."\n${rest}\n`;

async function expectFitForAPhone(page) {
  // On a short screen, the random order of the photos decides which link has scrolled under the bar.
  const size = page.viewportSize();
  await page.setViewportSize({ ...size, height: 8000 });
  await expectAccessible(page);
  await page.setViewportSize(size);
  expect(await sidewaysOverflow(page)).toBe(0);
  await page.locator(".lookalike, .enlarge").first().click();
  await expect(page.locator("dialog img")).toBeVisible();
  await button(page, "Close").click();
}

test("three conditions and their guess end in a report that describes each", async ({
  page,
  site,
  transcriber,
}) => {
  test.slow();
  await site.openStudyWith(`hourly_rate = 15\ncompletion_code = "${CODE}"\ntranscriber = "whisper"
${condition("typed")}${condition("spoken", 'input = "speech"\nmin_seconds = 2')}${condition("game", "among = 3")}`);
  await page.setViewportSize({ width: 375, height: 667 });
  for (const number of [1, 2, 3]) {
    await passCheck(page, site.link(number));
    if ((await page.locator(".recorder").count()) > 0) {
      for (const card of await page.locator("fieldset").all()) {
        await speak(card);
        await expect(card.locator("textarea")).toHaveValue(transcriber.text);
      }
      await button(page, "Finish").click();
      await expect(link(page, "Return to Prolific")).toBeVisible();
    } else {
      if ((await page.locator(".among").count()) > 0) await expectFitForAPhone(page);
      await finish(page);
    }
  }
  expect(site.drafts().sort()).toEqual([
    ...Array(6).fill(EIGHT_WORDS),
    ...Array(3).fill(TRANSCRIPT),
  ]);

  await signInAs(page, site, "researcher");
  await page.goto(`${site.url}/admin/studies/pilot`);
  await button(page, "Have workers guess the photos").click();
  await link(page, "See the lookalikes").click();
  await expect(page.locator(".groups img")).toHaveCount(3);
  await expectAccessible(page);
  await link(page, "Overview").click();
  await button(page, "Open the study").click();
  await expect(button(page, "Open the study")).toBeHidden();

  await page.goto(site.link(4, "pilot-guess"));
  await button(page, "I agree to take part").click();
  await hydrated(page);
  await expectFitForAPhone(page);
  for (const card of await page.locator("fieldset").all())
    await card.locator("label img").first().click();
  await button(page, "Finish").click();
  await expect(link(page, "Return to Prolific")).toBeVisible();

  await page.goto(`${site.url}/admin/studies/pilot/results`);
  await expect(page.locator("main")).toContainText("where chance is 33.3%");
  site.run("report pilot --output report");
  const methods = readFileSync(join(site.folder, "report/methods.md"), "utf8");
  for (const words of [
    "Everyone passed a microphone check",
    "spoken for at least 2 seconds",
    "the transcript, which the worker left as it was (3)",
    "marked in a group of 3",
    "of 3 answers in “game”",
  ]) {
    expect(methods).toContain(words);
  }
});
