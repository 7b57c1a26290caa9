// How text comes into a worker's boxes.
import { expect } from "@playwright/test";
import { begin, box, button, EIGHT_WORDS, link, test } from "./site.js";

async function paste(page, text) {
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
  await page.keyboard.press("Control+V");
}

async function finished(page, site) {
  await button(page, "Finish").click();
  await expect(link(page, "Return to Prolific")).toBeVisible();
  return site.rows("captions").map((row) => `${row.pasted_percent} ${row.untyped_percent}`);
}

test("text that a program inserts is noticed, and dictation and an input method are not", async ({
  page,
  site,
}) => {
  await site.openStudy();
  await begin(page, site.link());
  await box(page, 0).evaluate((element, text) => {
    element.value = text;
    element.dispatchEvent(new InputEvent("input", { bubbles: true, inputType: "insertText" }));
  }, EIGHT_WORDS);
  await box(page, 1).focus();
  await page.keyboard.insertText(`${EIGHT_WORDS} at noon`);
  await box(page, 2).focus();
  const browser = await page.context().newCDPSession(page);
  await browser.send("Input.imeSetComposition", {
    text: "ちいさないぬ",
    selectionStart: 6,
    selectionEnd: 6,
  });
  await browser.send("Input.insertText", {
    text: "小さな犬が夕方の砂浜を元気に走っている様子です",
  });
  expect(await finished(page, site)).toEqual(["0 100", "0 0", "0 0"]);
  expect(site.rows("workers")[0].signals).toContain("untyped");
});

test("a pasted caption is counted, and moving one's own words is not", async ({ page, site }) => {
  await site.openStudy();
  await begin(page, site.link());
  await box(page, 0).focus();
  await paste(page, EIGHT_WORDS);
  await box(page, 1).fill(`${EIGHT_WORDS} at noon`);
  for (const key of ["Control+A", "Control+X", "Control+V"]) await page.keyboard.press(key);
  await box(page, 2).fill(`${EIGHT_WORDS} at night`);
  expect(await finished(page, site)).toEqual(["100 0", "0 0", "0 0"]);
});

test("blocked pasting says so, and loses no word that was cut", async ({ page, site }) => {
  await site.openStudy("block_pasting = true");
  await begin(page, site.link());
  await box(page, 0).fill("My words");
  await paste(page, EIGHT_WORDS);
  await expect(page.getByText("Nothing was pasted")).toBeVisible();
  for (const key of ["Control+A", "Control+X", "Control+V"]) await page.keyboard.press(key);
  await expect(box(page, 0)).toHaveValue("My words");
  // Someone who has written in the wrong box can move their text.
  for (const key of ["Control+A", "Control+X"]) await page.keyboard.press(key);
  await box(page, 1).focus();
  await page.keyboard.press("Control+V");
  await expect(box(page, 1)).toHaveValue("My words");
});
