// The second pass: a checker's page, and the staff's console.
import { expect } from "@playwright/test";
import {
  begin,
  box,
  button,
  EIGHT_WORDS,
  expectAccessible,
  finish,
  link,
  saveState,
  sidewaysOverflow,
  signInAs,
  test,
} from "./site.js";

async function written(page, site) {
  await site.openStudy();
  await begin(page, site.link(1));
  await finish(page);
}

const outcomes = (site) =>
  site
    .rows("captions")
    .map((row) => row.check)
    .sort();

test("a checker's edit chooses its answer, survives a reload, and shows as a difference", async ({
  page,
  site,
}) => {
  await written(page, site);
  await signInAs(page, site, "researcher");
  await page.goto(`${site.url}/admin/studies/pilot`);
  await button(page, "Have workers check them").click();
  await button(page, "Open the study").click();

  await begin(page, site.link(2, "pilot-check"));
  await expect(box(page, 0)).toHaveValue(EIGHT_WORDS);
  await expectAccessible(page);
  await box(page, 0).fill(EIGHT_WORDS.replace("small", "large"));
  await expect(page.getByLabel("I have corrected it").first()).toBeChecked();
  await expect(saveState(page)).toHaveText("Saved");
  await page.reload();
  await expect(page.getByLabel("I have corrected it").first()).toBeChecked();
  await page.setViewportSize({ width: 390, height: 800 });
  expect(await sidewaysOverflow(page)).toBe(0);
  await page.getByLabel("It is right").nth(1).check();
  await page.getByLabel("I have corrected it").nth(2).check();
  await button(page, "Finish").click();
  await expect(page.getByText("The description is unchanged")).toBeVisible();
  await page.getByLabel("It is wrong").nth(2).check();
  await button(page, "Finish").click();
  await expect(link(page, "Return to Prolific")).toBeVisible();
  expect(outcomes(site)).toEqual(["edited", "right", "wrong"]);

  await page.goto(`${site.url}/admin/studies/pilot/checks?queue=edited`);
  await expect(page.locator("del")).toHaveText("small");
  await expect(page.locator("ins")).toHaveText("large");
  await expectAccessible(page);
});

test("the console takes keys while it loads, keeps an edit that is being typed, and undoes", async ({
  page,
  site,
}) => {
  await written(page, site);
  await signInAs(page, site, "researcher");
  await page.goto(`${site.url}/admin/studies/pilot/checks`);
  let release;
  const isReleased = new Promise((resolve) => {
    release = resolve;
  });
  await page.route("**/checks*", async (route) => {
    await isReleased;
    await route.continue();
  });
  await page.keyboard.type("we");
  await page.keyboard.press("Control+End");
  await page.keyboard.type(" with rew");
  release();
  await expect.poll(() => outcomes(site)).toEqual(["", "", "wrong"]);
  await expect(box(page, 0)).toHaveValue(`${EIGHT_WORDS} with rew`);

  await page.keyboard.press("Escape");
  await page.keyboard.press("r");
  await expect(page.getByRole("alert")).toContainText("The text has been changed");
  await page.keyboard.press("e");
  await page.keyboard.press("Control+Enter");
  await expect(box(page, 0)).toHaveValue(EIGHT_WORDS);
  await page.keyboard.press("r");
  await expect(page.getByText("No caption is waiting here")).toBeVisible();
  expect(outcomes(site)).toEqual(["edited", "right", "wrong"]);
  await page.keyboard.press("z");
  await expect.poll(() => outcomes(site)).toEqual(["", "edited", "wrong"]);
});
