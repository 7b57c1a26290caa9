// Pages that a translator or an extension changes, and bundles that fail.

import { expect } from "@playwright/test";
import {
  begin,
  box,
  button,
  consent,
  EIGHT_WORDS,
  finish,
  hydrated,
  saveState,
  signInAs,
  test,
} from "./site.js";

// As Chrome's translator does, this puts each text into <font> elements, now and whenever text is
// added. Unlike it, this ignores translate="no".
function translate() {
  const replaceTexts = () => {
    const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    const texts = [];
    while (walker.nextNode()) texts.push(walker.currentNode);
    for (const text of texts) {
      if (!text.data.trim() || text.parentElement.closest("font, textarea, option")) continue;
      const font = document.createElement("font");
      font.textContent = text.data;
      text.replaceWith(font);
    }
  };
  replaceTexts();
  new MutationObserver(replaceTexts).observe(document.body, { childList: true, subtree: true });
}

// A writing aid puts an element of its own before each box.
function addWritingAid() {
  for (const each of document.querySelectorAll("textarea")) {
    each.before(document.createElement("writing-aid"));
  }
}

// Returns a function that lets the bundle load.
async function holdBundle(page) {
  const held = [];
  await page.route("**/*.wasm", (route) => held.push(route));
  return async () => {
    await expect.poll(() => held.length).toBeGreaterThan(0);
    await Promise.all(held.map((route) => route.continue()));
    await page.unroute("**/*.wasm");
  };
}

test("a task page that was changed before the bundle started counts, saves and finishes", async ({
  page,
  site,
}) => {
  await site.openStudy();
  const release = await holdBundle(page);
  await consent(page, site.link());
  await page.evaluate(translate);
  await page.evaluate(addWritingAid);
  await box(page, 0).fill("typed early");
  await release();
  await hydrated(page);

  await box(page, 1).fill(EIGHT_WORDS);
  await expect(page.getByText("8 words · ready")).toBeVisible();
  await expect(page.getByText("1 of 3 ready")).toBeVisible();
  await expect(saveState(page)).toHaveText("Saved");
  expect(site.drafts()).toEqual(["typed early", EIGHT_WORDS]);
  await finish(page);
  expect(site.rows("workers")[0].time_source).toBe("browser");
});

test("the plain form takes over, with its text, when the bundle fails", async ({ page, site }) => {
  site.expectsScriptErrors = true;
  await site.openStudy();
  await begin(page, site.link());
  await page.evaluate(() => {
    Date.now = () => {
      throw new Error("an extension broke this");
    };
  });
  await box(page, 0).fill("after the failure");
  await expect(saveState(page)).toHaveText("Press Save to keep new text");
  await expect(box(page, 0)).toHaveValue("after the failure");
  await finish(page);
  expect(site.drafts()).toEqual(Array(3).fill(EIGHT_WORDS));
});

test("text is saved as the page goes, with no bundle and no beforeunload", async ({
  page,
  site,
}) => {
  await site.openStudy();
  await holdBundle(page);
  await consent(page, site.link());
  await page.waitForLoadState("domcontentloaded");
  await box(page, 1).fill("written on an iPhone");
  await page.evaluate(() => dispatchEvent(new Event("pagehide")));
  await expect.poll(() => site.drafts()).toEqual(["written on an iPhone"]);
});

test.describe("the review console", () => {
  const captions = [2, 3, 4, 5, 6].map((count) => `${count} dogs`);
  const shown = (page) => page.locator(".caption");

  async function open(page, site, change) {
    await site.openStudy();
    const rows = captions.map((caption) => `first,1.png,${caption}`).join("\n");
    site.run(`captions import pilot ${site.write("c.csv", `condition,image,caption\n${rows}`)}`);
    await signInAs(page, site, "researcher");
    const release = await holdBundle(page);
    await page.goto(`${site.url}/admin/studies/pilot/review`, { waitUntil: "domcontentloaded" });
    await page.evaluate(change);
    await release();
    await page.waitForLoadState("networkidle");
  }

  const labelled = (site) =>
    site
      .rows("hits")
      .filter((row) => row.label)
      .map((row) => row.caption)
      .sort();

  test("labels only what a translated page showed", async ({ page, site }) => {
    await open(page, site, translate);
    const seen = [];
    for (let judged = 1; judged <= 3; judged++) {
      seen.push(await shown(page).textContent());
      await page.keyboard.press("t");
      await expect(page.getByText(`${judged} of 5`)).toBeVisible();
    }
    await expect.poll(() => labelled(site)).toEqual(seen.sort());
  });

  test("falls back on its buttons if it cannot start", async ({ page, site }) => {
    site.expectsScriptErrors = true;
    await open(page, site, () => document.querySelector(".photo").prepend("an extension's text"));
    const first = await shown(page).textContent();
    await page.keyboard.type("tt");
    await button(page, "False").click();
    await expect(page.getByText("1 of 5")).toBeVisible();
    expect(labelled(site)).toEqual([first]);
  });

  test("takes keys by their place on a Russian keyboard", async ({ page, site }) => {
    await open(page, site, () => {});
    await page.evaluate(() =>
      dispatchEvent(new KeyboardEvent("keydown", { key: "е", code: "KeyT" })),
    );
    await expect.poll(() => site.rows("labels").map((row) => row.label)).toEqual(["true"]);
  });
});
