// Text survives reloads, lost connections and second tabs.

import { expect } from "@playwright/test";
import {
  begin,
  box,
  button,
  CODE,
  EIGHT_WORDS,
  finish,
  hydrated,
  RETRYING,
  saveState,
  signInAs,
  test,
} from "./site.js";

test.beforeEach(async ({ page, site }) => {
  await site.openStudy();
  await begin(page, site.link());
});

async function open(context, site) {
  const page = await context.newPage();
  await page.goto(site.link());
  await hydrated(page);
  return page;
}

// A closing tab sends its text once more, and that request could reach a server that restarts quickly.
async function closeWithoutSending(page) {
  await page.evaluate(async () => {
    const send = window.fetch;
    window.fetch = () => new Promise(() => {});
    navigator.sendBeacon = () => false;
    // Requests that were already on their way fail before this one does.
    await send(location.href).catch(() => {});
  });
  await page.close();
}

test("text follows the worker to another device, even from a tab closed at once", async ({
  page,
  site,
  browser,
}) => {
  await box(page, 0).pressSequentially("a first thought ");
  await expect(saveState(page)).toHaveText("Saved");
  await expect(box(page, 0)).toHaveValue("a first thought ");
  await box(page, 1).fill("a last thought");
  await page.close({ runBeforeUnload: true });
  await expect.poll(() => site.drafts()).toEqual(["a first thought", "a last thought"]);

  const elsewhere = await open(await browser.newContext(), site);
  await expect(box(elsewhere, 1)).toHaveValue("a last thought");
});

test("text typed offline is sent when the connection returns", async ({ page, site, context }) => {
  await context.setOffline(true);
  for (const index of [0, 1, 2]) await box(page, index).fill(EIGHT_WORDS);
  await expect(saveState(page)).toHaveText(RETRYING);
  await button(page, "Finish").click();
  await expect(page.getByRole("alert")).toContainText("cannot be reached");
  expect(await page.evaluate(() => localStorage.length)).toBeGreaterThan(0);

  await context.setOffline(false);
  await expect(saveState(page)).toHaveText("Saved");
  expect(site.drafts()).toEqual(Array(3).fill(EIGHT_WORDS));
  await finish(page);
  await expect.poll(() => page.evaluate(() => localStorage.length)).toBe(0);
});

test("text survives a killed server and a tab closed meanwhile", async ({
  page,
  site,
  context,
}) => {
  await box(page, 0).fill("before the crash");
  await expect(saveState(page)).toHaveText("Saved");
  await site.kill();
  await box(page, 1).fill("during the crash");
  await expect(saveState(page)).toHaveText(RETRYING);
  await closeWithoutSending(page);
  await site.start();
  expect(site.drafts()).toEqual(["before the crash"]);

  const reopened = await open(context, site);
  await expect(box(reopened, 1)).toHaveValue("during the crash");
  await expect.poll(() => site.drafts()).toEqual(["before the crash", "during the crash"]);
});

test("an open page carries on after a restart", async ({ page, site }) => {
  await site.kill();
  await box(page, 0).fill("during the restart");
  await expect(saveState(page)).toHaveText(RETRYING);
  await site.start();
  await expect(saveState(page)).toHaveText("Saved");
  expect(site.drafts()).toEqual(["during the restart"]);
});

test("a stale tab overwrites nothing until the worker chooses", async ({ page, site, context }) => {
  const stale = await open(context, site);
  await stale.route("**/save", (route) => route.abort());
  await box(page, 0).fill("the newer text");
  await box(page, 1).fill("only typed here");
  await expect(saveState(page)).toHaveText("Saved");
  await box(stale, 0).fill("the stale text");
  await stale.unroute("**/save");

  await expect(stale.locator(".conflict blockquote")).toHaveText("the newer text");
  await expect(box(stale, 0)).toHaveValue("the stale text");
  await expect(box(stale, 1)).toHaveValue("only typed here");
  expect(site.drafts()).toEqual(["the newer text", "only typed here"]);
  await button(stale, "Keep the text in this box").click();
  await expect.poll(() => site.drafts()).toEqual(["the stale text", "only typed here"]);
});

test("finishing while a save hangs stores everything before the code shows", async ({
  page,
  site,
}) => {
  const held = [];
  await page.route("**/save", (route) => held.push(route));
  await box(page, 0).fill("an early draft");
  await expect.poll(() => held.length).toBe(1);
  await finish(page);
  expect(site.drafts()).toEqual(Array(3).fill(EIGHT_WORDS));
});

test("half an emoji and a NUL cost nothing else", async ({ page, site }) => {
  await box(page, 0).evaluate((element) => {
    element.value = "half \ud83d and\0 more";
    element.dispatchEvent(new Event("input", { bubbles: true }));
  });
  await box(page, 1).fill("the other one");
  await expect.poll(() => site.drafts()).toEqual(["half \ufffd and more", "the other one"]);
});

test("finishing in a stale tab takes the newer text, or asks if both tabs changed it", async ({
  page,
  site,
  browser,
}) => {
  for (const index of [0, 1, 2]) await box(page, index).fill(EIGHT_WORDS);
  await expect(saveState(page)).toHaveText("Saved");
  await page.route("**/save", (route) => route.abort());
  const phone = await open(await browser.newContext(), site);
  for (const index of [0, 1]) await box(phone, index).fill(`${EIGHT_WORDS} today`);
  await expect(saveState(phone)).toHaveText("Saved");
  await page.bringToFront();
  await box(page, 1).fill(`${EIGHT_WORDS} again`);
  await page.unroute("**/save");

  await button(page, "Finish").click();
  await expect(button(page, "Use that text")).toBeFocused();
  await button(page, "Keep the text in this box").click();
  await button(page, "Finish").click();
  await expect(page.locator(".completion-code")).toBeVisible();
  expect(site.drafts()).toEqual([`${EIGHT_WORDS} today`, `${EIGHT_WORDS} again`, EIGHT_WORDS]);
});

test("finishing just after the server died stays on the page", async ({ page, site }) => {
  for (const index of [0, 1, 2]) await box(page, index).fill(EIGHT_WORDS);
  await expect(saveState(page)).toHaveText("Saved");
  await site.kill();
  await button(page, "Finish").click();
  await expect(page.getByRole("alert")).toContainText("cannot be reached");
});

test("a worker whose background saves are all refused can still finish", async ({ page, site }) => {
  await page.route("**/save", (route) => route.fulfill({ status: 403 }));
  await box(page, 0).fill("refused");
  await expect(saveState(page)).toHaveText(RETRYING);
  await finish(page);
  expect(site.drafts()).toEqual(Array(3).fill(EIGHT_WORDS));
});

test("text typed offline is handed in after a finish on another device", async ({
  page,
  site,
  browser,
  context,
}) => {
  await site.kill();
  await box(page, 0).fill("only on the laptop");
  await expect(saveState(page)).toHaveText(RETRYING);
  await closeWithoutSending(page);
  await site.start();
  expect(site.drafts()).toEqual([]);
  await finish(await open(await browser.newContext(), site));

  const reopened = await context.newPage();
  await reopened.goto(site.link());
  await reopened.waitForFunction(() => localStorage.length === 0);
  await signInAs(reopened, site, "admin");
  await reopened.goto(`${site.url}/admin/studies/pilot/submissions/1`);
  await expect(reopened.locator("blockquote")).toHaveText("only on the laptop");
});

test("a second study in the same browser starts fresh, and has its own code", async ({
  page,
  site,
  context,
}) => {
  await page.route("**/save", (route) => route.abort());
  await box(page, 0).fill("unsent in the first study");
  const file = site.run("study show pilot").replace('"pilot"', '"second"').replace(CODE, "OTHER1");
  site.write("second.toml", file);
  for (const command of ["study apply second.toml", "study open second"]) site.run(command);

  const second = await context.newPage();
  await begin(second, site.link(1, "second"));
  await expect(box(second, 0)).toHaveValue("");
  await finish(second);
  await expect(second.locator(".completion-code")).toHaveText("OTHER1");
});
