// The task page on small screens, with long texts, and under a keyboard.

import { expect } from "@playwright/test";
import { begin, box, button, consent, EIGHT_WORDS, sidewaysOverflow, test } from "./site.js";

const study = (rest = "", hasNotice = true) =>
  `hourly_rate = 15\ncompletion_code = "C1"\nno_ai_notice = ${hasNotice}
   [[conditions]]\nname = "first"\npreset = "ours"\n${rest}`;

// Being in the viewport is not enough: a bar that is fixed to the screen may lie on top.
async function expectUncovered(part) {
  const isUncovered = (element) => {
    const { left, right, top, bottom } = element.getBoundingClientRect();
    const middle = (top + bottom) / 2;
    const centre = (left + right) / 2;
    const edges = [
      [left + 2, middle],
      [right - 2, middle],
      [centre, top + 2],
      [centre, bottom - 2],
    ];
    return edges.every(([x, y]) => element.contains(document.elementFromPoint(x, y)));
  };
  await expect.poll(() => part.evaluate(isUncovered), String(part)).toBe(true);
}

for (const viewport of [
  { width: 390, height: 720 },
  { width: 360, height: 640 },
]) {
  test.describe(`at ${viewport.width} × ${viewport.height}`, () => {
    test.use({ viewport });

    test("the length rule can be read in full, and leaves room for the photo", async ({
      page,
      site,
    }) => {
      await site.openStudyWith(study());
      await begin(page, site.link());
      await expectUncovered(page.locator(".length-rule"));
      await expectUncovered(page.locator(".no-ai"));
      await page.getByRole("link", { name: "Go to first unfinished" }).click();
      await expectUncovered(page.locator("img").first());
      await expectUncovered(box(page, 0));
    });

    test("no line of the longest preset is hidden", async ({ page, site }) => {
      await site.openStudy();
      await begin(page, site.link());
      await expectUncovered(page.locator(".instructions li").last());
    });

    for (const javaScriptEnabled of [true, false]) {
      test.describe(`with scripts ${javaScriptEnabled ? "on" : "off"}`, () => {
        test.use({ javaScriptEnabled });

        test("the reason for a refused Finish is in view, with its box", async ({ page, site }) => {
          await site.openStudyWith(study("", false));
          await (javaScriptEnabled ? begin : consent)(page, site.link());
          await box(page, 0).fill(EIGHT_WORDS);
          await box(page, 1).fill("too short");
          await box(page, 2).fill(EIGHT_WORDS);
          await button(page, "Finish").click();
          await expectUncovered(page.getByText("This has 2."));
          await expectUncovered(box(page, 1));
        });
      });
    }

    test("long translations leave both buttons on the screen", async ({ page, site }) => {
      await site.openStudyWith(
        study(`[text]\ngo_to_unfinished = "Zum ersten unfertigen Foto springen"
          progress = "{ready} von {total} Beschreibungen fertig"
          save = "Zwischenspeichern"\nfinish = "Beschreibungen abschließen"`),
      );
      await begin(page, site.link());
      for (const name of ["Zwischenspeichern", "Beschreibungen abschließen"]) {
        await expectUncovered(button(page, name));
      }
      expect(await sidewaysOverflow(page)).toBe(0);
    });
  });
}

test("a keyboard that does not shrink the page still gets its layout", async ({ page, site }) => {
  await page.setViewportSize({ width: 390, height: 844 });
  await site.openStudyWith(study());
  await begin(page, site.link());
  await expect(page.locator("meta[name=viewport]")).toHaveAttribute(
    "content",
    /interactive-widget=resizes-content/,
  );
  // Safari ignores that, and only reports a lower visual viewport.
  const leave = (height) =>
    page.evaluate((value) => {
      Object.defineProperty(visualViewport, "height", { value, configurable: true });
      visualViewport.dispatchEvent(new Event("resize"));
    }, height);
  await box(page, 1).click();
  await leave(400);
  await expect(page.locator(".instructions")).toHaveCSS("position", "static");
  await leave(844);
  await expect(page.locator(".instructions")).toHaveCSS("position", "sticky");
});
