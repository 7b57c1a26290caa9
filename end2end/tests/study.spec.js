// A whole study, from consent to export.

import { readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { begin, box, button, consent, EIGHT_WORDS, finish, signIn, test } from "./site.js";

test("the demo goes from a Prolific link to a downloaded CSV", async ({ page, site }) => {
  await site.start("demo");
  await begin(page, site.output.match(/http\S+SESSION_ID=\w+/)[0]);
  await expect(page.locator("img")).toHaveCount(10);
  for (let index = 0; index < 9; index++) await box(page, index).fill(EIGHT_WORDS);
  await box(page, 9).fill("Two balls lie under a table that is brown");
  await button(page, "Finish").click();
  const code = await page.locator(".completion-code").textContent();
  await expect(page.getByRole("link", { name: "Return to Prolific" })).toHaveAttribute(
    "href",
    `https://app.prolific.com/submissions/complete?cc=${code}`,
  );

  await signIn(page, site, "demo", site.output.match(/password: (\w+)/)[1]);
  await page.getByRole("main").getByRole("link", { name: "demo", exact: true }).click();
  await page.getByRole("link", { name: "Review hits" }).click();
  for (const labelled of [0, 1]) {
    await expect(page.getByText(`${labelled} of 2`)).toBeVisible();
    const keyword = await page.locator("#shown-caption mark").textContent();
    await button(page, keyword === "Two" ? "True" : "False").click();
  }
  await page.getByRole("link", { name: "See the results" }).click();
  const row = page.getByRole("table").first().locator("tr:has(small)");
  await expect(row.locator("strong")).toHaveText(["0.0", "10.0", "0.0", "0.0"]);

  await page.getByRole("link", { name: "Export", exact: true }).click();
  const download = page.waitForEvent("download");
  await button(page, "Download captions").click();
  const csv = readFileSync(await (await download).path(), "utf8");
  expect(csv.trim().split("\r\n")).toHaveLength(11);
  expect(csv).toContain(",Two balls lie under a table that is brown,9,");
});

for (const javaScriptEnabled of [true, false]) {
  test.describe(`with scripts ${javaScriptEnabled ? "on" : "off"}`, () => {
    test.use({ javaScriptEnabled });

    test("seven words are refused beside their box, and no text is lost", async ({
      page,
      site,
    }) => {
      await site.openStudy();
      await (javaScriptEnabled ? begin : consent)(page, site.link());
      const texts = [`${EIGHT_WORDS} </textarea> &amp;`, "A dog runs along the sandy beach", "dog"];
      for (const [index, text] of texts.entries()) await box(page, index).fill(text);
      await button(page, "Finish").click();

      await expect(page.getByText("Write at least 8 words. This has 7.")).toBeInViewport();
      await expect(box(page, 1)).toBeFocused();
      await button(page, "Save").click();
      await expect(page.getByText("This has 7.")).toBeHidden();
      await expect(box(page, 1)).toBeFocused();
      for (const [index, text] of texts.entries()) await expect(box(page, index)).toHaveValue(text);

      await finish(page);
      expect(site.rows("workers")[0].time_source).toBe(javaScriptEnabled ? "browser" : "server");
    });

    test("a reported photo is hidden and needs no description", async ({ page, site }) => {
      await site.openStudy();
      await (javaScriptEnabled ? begin : consent)(page, site.link());
      await page.getByText("Report a problem").first().click();
      await page.getByLabel("Problem with photo 1").selectOption("The photo is upsetting");
      await expect(page.getByAltText("Photo 1")).toBeHidden();
      for (const index of [1, 2]) await box(page, index).fill(EIGHT_WORDS);
      await button(page, "Finish").click();
      await page.getByLabel("Anything to tell").fill("One was grim");
      await button(page, "Send comment").click();
      await expect(page.getByText("Your comment is saved")).toBeVisible();
      expect(site.rows("workers")[0]).toMatchObject({ status: "pending", comment: "One was grim" });
    });
  });
}
