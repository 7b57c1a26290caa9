// Studies in Chinese and in Arabic.

import { expect } from "@playwright/test";
import { box, button, consent, expectAccessible, saveState, signInAs, test } from "./site.js";

const study = (language, instructions, rest) =>
  `recruitment = "open"\nhourly_rate = 0\nlanguage = "${language}"
   [[conditions]]\nname = "first"\ninstructions = "${instructions}"\n${rest}`;

test("Chinese typed through an IME is kept, counted and not taken for pasting", async ({
  browserName,
  context,
  page,
  site,
}) => {
  test.skip(browserName !== "chromium", "only Chromium lets a test act as an input method");
  await site.openStudyWith(
    study(
      "zh-Hans",
      "请描述照片。",
      `[[types]]\nname = "counting"\nkeywords = ["两"]
      [text]\nwords = "{count} 个字"\nready = "可以了"\nsaved = "已保存"\nsaves_as_you_type = "自动保存"\nfinish = "完成"`,
    ),
  );
  await consent(page, `${site.url}/s/pilot`);
  await expect(page.locator("html")).toHaveAttribute("lang", "zh-Hans");
  await expect(saveState(page)).toHaveText("自动保存");

  const ime = await context.newCDPSession(page);
  const compose = (text) =>
    ime.send("Input.imeSetComposition", {
      text,
      selectionStart: text.length,
      selectionEnd: text.length,
    });
  for (const [index, animal] of ["猫", "狗", "鸟"].entries()) {
    await box(page, index).focus();
    await compose("zhuo zi ");
    // A save is answered in the middle of the composition, which must not end it.
    await expect(saveState(page)).toHaveText("已保存");
    await compose("zhuo zi xia");
    await ime.send("Input.insertText", { text: `桌子下面有两只${animal}` });
    await expect(box(page, index)).toHaveValue(`桌子下面有两只${animal}`);
  }
  await expect(page.locator(".count").first()).toHaveText("8 个字 · 可以了");
  await button(page, "完成").click();
  await expect(page.getByRole("heading", { level: 1 })).toContainText("Thank you");

  expect(site.drafts().sort()).toEqual(
    ["狗", "猫", "鸟"].map((animal) => `桌子下面有两只${animal}`),
  );
  expect(site.rows("workers")[0].pasted_percent).toBe("0");
  expect(site.rows("hits")).toHaveLength(3);
});

test("a right-to-left study mirrors the page, and is translated on its own page", async ({
  page,
  site,
}) => {
  // The check of accessibility goes through a field for every phrase.
  test.slow();
  await site.openStudyWith(study("ar", "صف الصورة.", ""));
  await signInAs(page, site, "researcher");
  await page.goto(`${site.url}/admin/studies/pilot`);
  await page.getByRole("link", { name: "Translate them" }).click();
  await page.getByLabel("Saves as you type").fill("يُحفظ أثناء الكتابة <b>");
  await expectAccessible(page);
  await button(page, "Save wording").click();
  await expect(page.getByRole("status")).toContainText("The wording is saved.");

  await consent(page, `${site.url}/s/pilot`);
  await expect(saveState(page)).toHaveText("يُحفظ أثناء الكتابة <b>");
  const left = async (selector) => (await page.locator(selector).first().boundingBox()).x;
  expect(await left(".instructions")).toBeGreaterThan(await left(".photo"));
  expect(await left(".photo")).toBeGreaterThan(await left("textarea"));
  await expect(box(page, 0)).toHaveCSS("direction", "rtl");
  expect(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth)).toBe(true);
  await expectAccessible(page);
});

test("a telephone number keeps its order in Arabic", async ({ page, site }) => {
  const [phone, arabicPhone] = ["+20 2 3567 6105", "٠٢ ٣٥٦٧ ٦١٠٥"];
  await site.openStudyWith(
    `contact = "د. منى ${phone}"\nconsent = "اتصل على ${arabicPhone} للسؤال"
    ${study("ar", "صف الصورة.", `[text]\ntakes_about = "اتصل على ${phone} الآن"`)}`,
  );
  await page.goto(`${site.url}/s/pilot`);
  // Returns where the first and the last character of each such number are drawn.
  const ends = (number) => {
    const found = [];
    const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      const start = walker.currentNode.data.indexOf(number);
      if (start < 0) continue;
      const left = (at) => {
        const range = new Range();
        range.setStart(walker.currentNode, at);
        range.setEnd(walker.currentNode, at + 1);
        return range.getBoundingClientRect().left;
      };
      found.push([left(start), left(start + number.length - 1)]);
    }
    return found;
  };
  const drawn = [
    ...(await page.evaluate(ends, phone)),
    ...(await page.evaluate(ends, arabicPhone)),
  ];
  expect(drawn.map(([first, last]) => first < last)).toEqual([true, true, true]);
});
