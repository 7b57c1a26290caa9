// A survey, from the page on which it is written to the answers that workers give.

import { expect } from "@playwright/test";
import {
  button,
  CODE,
  EIGHT_WORDS,
  expectAccessible,
  link,
  sidewaysOverflow,
  signInAs,
  test,
} from "./site.js";

const STUDY = `hourly_rate = 15\ncompletion_code = "${CODE}"\nscreen_out_code = "OUT77"
  [[conditions]]\nname = "first"\npreset = "ours"
  [[survey]]\nname = "language"\nquestion = "What is your first language?"
  options = ["English", "Another"]\nadmit = ["English"]`;

async function consent(page, url) {
  await page.goto(url);
  await button(page, "I agree to take part").click();
}

test("a researcher adds a question, and a worker on a phone answers both", async ({
  page,
  site,
}) => {
  await site.openStudyWith(STUDY);
  await signInAs(page, site, "researcher");
  await page.goto(`${site.url}/admin/studies/pilot/settings`);
  await link(page, "Edit the survey (1 question)").click();
  const added = page.getByRole("group", { name: "A new question" });
  await added.getByLabel("Question").fill("Did you use an AI tool?");
  await added.getByLabel("Name").fill("ai");
  await added.getByLabel("When").selectOption("after");
  await button(page, "Save survey").click();
  await expect(page.getByRole("status")).toContainText("The survey is saved.");
  await expectAccessible(page);

  await page.setViewportSize({ width: 360, height: 640 });
  await consent(page, site.link());
  await page.getByLabel("English").check();
  await expectAccessible(page);
  await button(page, "Continue").click();
  await expect(button(page, "Finish")).toBeVisible();
  for (const each of await page.locator("textarea").all()) await each.fill(EIGHT_WORDS);
  await button(page, "Finish").click();

  const answer = page.getByRole("textbox", { name: "Did you use an AI tool?" });
  await answer.fill(" ");
  await button(page, "Continue").click();
  await expect(answer).toHaveAccessibleDescription("Please answer this question.");
  await expect(answer).toBeFocused();
  await expectAccessible(page);
  expect(await sidewaysOverflow(page)).toBe(0);
  await answer.fill("No");
  await button(page, "Continue").click();
  await expect(page.getByText(CODE)).toBeVisible();
  expect(site.rows("workers")).toMatchObject([{ survey_language: "English", survey_ai: "No" }]);

  await page.goto(`${site.url}/admin/studies/pilot/submissions/1`);
  await expect(page.getByText("Did you use an AI tool?")).toBeVisible();
  await expectAccessible(page);
});

test("going back gives no second try to someone who is screened out", async ({ page, site }) => {
  await site.openStudyWith(STUDY);
  await consent(page, site.link());
  await page.getByLabel("Another").check();
  await button(page, "Continue").click();
  await expect(page.getByText("OUT77")).toBeVisible();
  await expectAccessible(page);

  await page.goBack();
  await page.reload();
  await expect(page.getByText("OUT77")).toBeVisible();
  expect(site.rows("workers")).toMatchObject([{ status: "screened_out" }]);
});
