// A newcomer's first study, and looking at what it collects.

import { readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import {
  begin,
  box,
  button,
  EIGHT_WORDS,
  expectAccessible,
  finish,
  hydrated,
  link,
  makeFirstAdmin,
  png,
  signInAs,
  test,
} from "./site.js";

const LAB_ADDRESS = "http://192.168.1.5:8080";

const photos = (site, count) =>
  Array.from({ length: count }, (_, number) => site.write(`${number}.png`, png(number)));

test("labmates caption photos under two instructions, and the Overview gives the CSV", async ({
  page,
  site,
  context,
}) => {
  site.env.TACIT_PUBLIC_URL = LAB_ADDRESS;
  await site.start();
  await makeFirstAdmin(page, site);
  await page.getByLabel("Name of the study").fill("Lab photos");
  await page.getByLabel("Drop the photos").setInputFiles(photos(site, 3));
  await page.getByLabel("Instructions A").fill("Describe it.");
  await page.getByLabel("Instructions B").fill("Count the things in it.");
  await page.getByLabel("Their names").fill("Ann\nBo");
  await button(page, "Make the study").click();
  await expect(page.getByText("0 finished · 0 begun · 2 not begun")).toBeVisible();
  await expectAccessible(page);

  await context.grantPermissions(["clipboard-read"]);
  for (const name of ["Ann", "Bo"]) {
    await page.bringToFront();
    const row = page.getByRole("listitem").filter({ hasText: name });
    await row.getByRole("button").click();
    const copied = await page.evaluate(() => navigator.clipboard.readText());
    expect(copied).toContain(`${LAB_ADDRESS}/s/lab-photos?invitation=`);
    const labmate = await context.newPage();
    await begin(labmate, copied.replace(LAB_ADDRESS, site.url));
    for (const index of [0, 1, 2]) await box(labmate, index).fill(EIGHT_WORDS);
    await button(labmate, "Finish").click();
    await expect(labmate.getByText("That is all.")).toBeVisible();
    await labmate.close();
    await expect(row).toContainText("finished", { timeout: 15_000 });
  }

  const download = page.waitForEvent("download");
  await link(page, "Download the CSV").click();
  const table = readFileSync(await (await download).path(), "utf8");
  expect(table.split(EIGHT_WORDS)).toHaveLength(7);
  expect(table).not.toContain("Ann");
});

test("the gallery shows twenty photos at once, and keys lead through them", async ({
  page,
  site,
}) => {
  await site.openStudy();
  for (let number = 4; number <= 40; number++) site.write(`photos/${number}.png`, png(number));
  site.run("images import large photos");
  const study = readFileSync(`${site.folder}/study.toml`, "utf8");
  site.write("large.toml", study.replace('"pilot"', '"large"').replace('"set"', '"large"'));
  site.run("study apply large.toml");
  const rows = Array.from(
    { length: 40 },
    (_, index) => `first,${index + 1}.png,Two dogs ${index}x`,
  );
  site.write("captions.csv", `condition,image,caption\n${rows.join("\n")}`);
  site.run("captions import large captions.csv");
  await signInAs(page, site, "researcher");
  await page.setViewportSize({ width: 1366, height: 768 });
  await page.goto(`${site.url}/admin/studies/large/captions`);
  const tiles = page.locator(".tiles img");
  await expect(tiles.nth(19)).toBeInViewport({ ratio: 1 });

  await tiles.first().click();
  const caption = page.locator(".caption");
  const first = await caption.textContent();
  await page.waitForLoadState();
  await page.keyboard.press("ArrowRight");
  await expect(caption).not.toHaveText(first);
  await page.waitForLoadState();
  await page.keyboard.press("ArrowLeft");
  await expect(caption).toHaveText(first);
  await page.getByRole("button", { name: "True: counting" }).click();
  await expect(page.getByText("counting: true")).toBeVisible();
});

test("a link does not take staff away from text that they have not saved", async ({
  page,
  site,
}) => {
  await site.openStudy();
  await signInAs(page, site, "researcher");
  await page.goto(`${site.url}/admin/studies/pilot/settings`);
  const asked = [];
  page.on("dialog", (dialog) => asked.push(dialog.type()) && dialog.dismiss());
  await page.getByLabel("contact").fill("lab@example.org");
  await link(page, "Overview").click({ noWaitAfter: true });
  await expect.poll(() => asked).toEqual(["beforeunload"]);
  await button(page, "Save settings").click();
  await expect(page.getByText("The study is saved.")).toBeVisible();
  expect(asked).toHaveLength(1);
});

test("text that a second device sends after the finish is said not to count", async ({
  page,
  site,
  browser,
}) => {
  await site.openStudy();
  await begin(page, site.link());
  const laptop = await browser.newPage();
  await laptop.goto(page.url());
  await hydrated(laptop);
  await finish(page);
  await box(laptop, 0).fill("Words that come too late");
  await expect(laptop.getByText("kept apart, and does not count")).toBeVisible();
  await laptop.close();
});

test("a worker's box grows with its text", async ({ page, site }) => {
  await site.openStudy();
  await begin(page, site.link());
  await box(page, 0).fill(`${EIGHT_WORDS}. `.repeat(20));
  const hidden = () => box(page, 0).evaluate((area) => area.scrollHeight - area.clientHeight);
  await expect.poll(hidden).toBe(0);
});
