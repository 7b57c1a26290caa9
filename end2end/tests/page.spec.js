// What a worker sees on the task page.

import { expect } from "@playwright/test";
import {
  begin,
  box,
  button,
  consent,
  EIGHT_WORDS,
  expectAccessible,
  finish,
  hydrated,
  test,
} from "./site.js";

test.beforeEach(({ site }) => site.openStudy());

test("words are counted as they are typed, by the server's rule", async ({ page, site }) => {
  await begin(page, site.link());
  for (const [text, count] of [
    ["one  two ", "2 words · 6 more needed"],
    ["- cat ... 🐱 \u200b", "1 word · 7 more needed"],
    ["a\u00a0b\u3000c\td\ne isn’t well-fed", "7 words · 1 more needed"],
  ]) {
    await box(page, 0).fill(text);
    await expect(page.locator(".count").first()).toHaveText(count);
  }
  await box(page, 0).fill(EIGHT_WORDS);
  await expect(page.getByText("1 of 3 ready")).toBeVisible();
  await page.getByRole("link", { name: "Go to first unfinished" }).click();
  await expect(box(page, 1)).toBeFocused();
});

for (const viewport of [
  { width: 1366, height: 768 },
  { width: 390, height: 844 },
]) {
  test.describe(`at ${viewport.width} × ${viewport.height}`, () => {
    test.use({ viewport });

    test("each photo, its box and the instructions are in view together", async ({
      page,
      site,
    }) => {
      await begin(page, site.link());
      for (const index of [0, 1, 2]) {
        await page.getByRole("link", { name: "Go to first unfinished" }).click();
        for (const part of [
          page.locator("img").nth(index),
          box(page, index),
          page.locator(".instructions"),
        ]) {
          await expect(part).toBeInViewport({ ratio: 0.99 });
        }
        const textBox = await box(page, index).boundingBox();
        const bar = await page.locator(".task-bar").boundingBox();
        expect(textBox.y + textBox.height).toBeLessThanOrEqual(bar.y);
        await box(page, index).fill(EIGHT_WORDS);
      }
    });

    test("nothing moves as the photos load", async ({ page, site }) => {
      const held = [];
      await page.route("**/photos/*", (route) => held.push(route));
      await page.goto(site.link());
      await button(page, "I agree to take part").click({ noWaitAfter: true });
      await expect.poll(() => held.length).toBe(3);
      await hydrated(page);
      const before = await box(page, 2).boundingBox();
      for (const route of held) await route.continue();
      await page.waitForLoadState("load");
      expect(await box(page, 2).boundingBox()).toEqual(before);
    });

    for (const colorScheme of ["light", "dark"]) {
      test(`no page breaks WCAG 2.2 AA in ${colorScheme} colours`, async ({ page, site }) => {
        await page.emulateMedia({ colorScheme });
        for (const url of [`${site.url}/s/pilot`, `${site.url}/s/pilot/declined`, site.link()]) {
          await page.goto(url);
          await expectAccessible(page);
        }
        await begin(page, site.link());
        await expectAccessible(page);
        await box(page, 0).fill(EIGHT_WORDS);
        await button(page, "Finish").click();
        await expectAccessible(page);
        await finish(page);
        await expectAccessible(page);
      });
    }
  });
}

test("the keyboard alone is enough, also to enlarge a photo", async ({ page, site }) => {
  const tabTo = async (target) => {
    for (let presses = 0; presses < 10; presses++) {
      await page.keyboard.press("Tab");
      if (await target.evaluate((element) => element === document.activeElement)) return;
    }
    throw new Error("Tab does not reach it");
  };
  await page.goto(site.link());
  await tabTo(button(page, "I agree to take part"));
  await page.keyboard.press("Enter");
  await hydrated(page);

  await tabTo(page.getByRole("link", { name: "Photo 1" }));
  await page.keyboard.press("Enter");
  await expect(page.getByRole("dialog").getByRole("img")).toBeVisible();
  await page.keyboard.press("Escape");
  for (const index of [0, 1, 2]) {
    await tabTo(box(page, index));
    await page.keyboard.type(EIGHT_WORDS);
  }
  await tabTo(button(page, "Finish"));
  await page.keyboard.press("Enter");
  await expect(page.getByRole("link", { name: "Return to Prolific" })).toBeVisible();
});

test("text typed before the script arrives is kept and saved", async ({ page, site }) => {
  const held = [];
  await page.route("**/*.wasm", (route) => held.push(route));
  await consent(page, site.link());
  await box(page, 0).fill("typed early");
  await expect.poll(() => held.length).toBeGreaterThan(0);
  await page.unroute("**/*.wasm");
  await hydrated(page);
  await expect(box(page, 0)).toHaveValue("typed early");
  await expect.poll(() => site.drafts()).toEqual(["typed early"]);
});

test("a script that fails to load is tried again, and leaving meanwhile asks first", async ({
  page,
  site,
}) => {
  site.blocksBundle = true;
  await page.route("**/*.wasm", (route) => route.abort());
  await consent(page, site.link());
  await box(page, 0).pressSequentially("typed early");
  const asked = page.waitForEvent("dialog");
  await page.close({ runBeforeUnload: true });
  await (await asked).dismiss();

  await page.unroute("**/*.wasm");
  await expect.poll(() => site.drafts()).toEqual(["typed early"]);
});

test("a photo that fails to load is tried again", async ({ page, site }) => {
  await page.route("**/photos/*", (route) => route.abort());
  await begin(page, site.link());
  await expect(page.getByAltText("Photo 1 has not loaded yet")).toBeVisible();
  await page.unroute("**/photos/*");
  await expect(page.getByAltText("Photo 1")).not.toHaveJSProperty("naturalWidth", 0);
});

test("a comment is kept though its writer leaves without sending it", async ({ page, site }) => {
  await begin(page, site.link());
  await finish(page);
  await page.waitForFunction(() => localStorage.length === 0);
  await page.getByLabel("Anything to tell").fill("Left in a hurry");
  await page.goto(site.url);
  await expect.poll(() => site.rows("workers")[0].comment).toBe("Left in a hurry");
});
