// Staff pages, as an admin uses them.

import { readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { zipSync } from "fflate";
import {
  begin,
  button,
  expectAccessible,
  finish,
  link,
  makeFirstAdmin,
  png,
  Site,
  signIn,
  signInAs,
  test,
} from "./site.js";

test("the paper's study is built by clicks, and its file gives the same study", async ({
  page,
  site,
}) => {
  await site.start();
  await makeFirstAdmin(page, site);

  const photos = Array.from({ length: 100 }, (_, number) => [`photos/${number}.png`, png(number)]);
  const zip = site.write("photos.zip", zipSync(Object.fromEntries(photos)));
  await link(page, "Images").click();
  await page.getByRole("textbox", { name: "Image set" }).fill("coco-100");
  await page.getByLabel("A zip, or photos").setInputFiles(zip);
  await button(page, "Upload").click();
  await expect(page.getByText("100 images added")).toBeVisible({ timeout: 30_000 });
  await expect(page.locator(".thumbnails img")).toHaveCount(60);

  await link(page, "New study with these").click();
  await link(page, "The paper’s study, a copy or a file").click();
  await page.getByLabel("Short name").fill("paper");
  await button(page, "Create draft").click();
  await expect(page.locator(".stats .value")).toHaveText([
    "40",
    "400",
    "45 points",
    "$133.30",
    "$171.16",
    "$666.50",
  ]);
  await expect(page.getByText("names no contact")).toBeVisible();
  await link(page, "Change the settings").click();
  await page.getByLabel("contact").fill("lab@example.org");
  await button(page, "Save settings").click();
  await expect(page.getByText("names no contact")).toBeHidden();
  await button(page, "Open the study").click();
  await expect(page.getByText("Only this computer can reach Tacit")).toBeVisible();

  await link(page, "Set-up").click();
  await link(page, "Manage").click();
  const download = page.waitForEvent("download");
  await link(page, "Download study file").click();
  const file = readFileSync(await (await download).path(), "utf8");
  expect(file.match(/^preset = .*/gm)).toHaveLength(4);

  const empty = new Site();
  empty.write("paper.toml", file);
  for (const command of [
    "study apply paper.toml",
    `images import coco-100 ${zip}`,
    "study open paper",
  ]) {
    empty.run(command);
  }
  expect(empty.run("study show paper")).toBe(site.run("study show paper"));
  empty.remove();
});

test.describe("in a running study", () => {
  test.beforeEach(async ({ page, site }) => {
    await site.openStudy();
    await signInAs(page, site, "admin");
  });

  test("the preview follows the typing, and trying a condition leaves no trace", async ({
    page,
    site,
    context,
  }) => {
    await page.goto(`${site.url}/admin/studies/pilot/conditions/new`);
    await page.getByLabel("Name").fill("weather");
    await expect(async () => {
      await page
        .getByRole("textbox", { name: "Instructions" })
        .fill("Say if it **rains** <b>today</b>");
      await expect(page.locator(".instructions strong")).toHaveText("rains", { timeout: 1000 });
    }).toPass();
    await expect(page.locator(".instructions")).toContainText("<b>today</b>");
    await button(page, "Save condition").click();

    const opened = context.waitForEvent("page");
    await button(page, "Try as a worker").last().click();
    const trial = await opened;
    await expect(trial.locator(".instructions")).toContainText("rains");
    await finish(trial);
    expect([site.rows("workers"), site.rows("captions")]).toEqual([[], []]);
    await page.reload();
    await expect(link(page, "Edit")).toHaveCount(2);
  });

  test("the overview follows the workers without a reload", async ({ page, site, context }) => {
    await page.goto(`${site.url}/admin/studies/pilot`);
    await expect(page.getByText("Nobody has arrived yet")).toBeVisible();
    await begin(await context.newPage(), site.link());
    await expect(link(page, "Working 1")).toBeVisible({ timeout: 15_000 });
  });

  test("a refused upload names its cause and keeps the chosen file", async ({ page, site }) => {
    await page.goto(`${site.url}/admin/images`, { waitUntil: "networkidle" });
    await page.getByRole("textbox", { name: "Image set" }).fill("more");
    await page.getByLabel("A zip, or photos").setInputFiles(site.write("a.png", png(9)));
    await page.getByText("Take only some").click();
    await page.getByLabel("Random sample").fill("2");
    await button(page, "Upload").click();
    await expect(page.getByRole("alert")).toHaveText("Cannot sample 2 images from 1.");
    await page.getByLabel("Random sample").fill("1");
    await button(page, "Upload").click();
    await expect(page.getByText("1 image added")).toBeVisible();
  });

  for (const [colorScheme, width] of [
    ["light", 1366],
    ["dark", 390],
  ]) {
    test(`staff pages meet WCAG 2.2 AA, ${colorScheme} and ${width} wide`, async ({
      page,
      site,
    }) => {
      test.slow();
      await begin(page, site.link());
      await finish(page, "Two dogs wait under a tree before the rain");
      await page.emulateMedia({ colorScheme });
      await page.setViewportSize({ width, height: 800 });
      site.run(`audit ${site.write("corpus.txt", "two birds")} --save corpus`);
      const general = [
        "",
        "/images",
        "/images/set",
        "/images/set/photos/1",
        "/users",
        "/users/1",
        "/account",
        "/log",
        "/new-study",
        "/new-study?start=paper",
        "/audits",
        "/audits/corpus",
      ];
      const ofStudy = [
        "",
        "/settings",
        "/conditions",
        "/conditions/1",
        "/submissions",
        "/submissions/1",
        "/review",
        "/review?queue=disputed",
        "/lexicon",
        "/captions",
        "/photos/1",
        "/results",
        "/pay",
        "/pay/approve",
        "/export",
        "/manage",
      ];
      for (const path of [...general, ...ofStudy.map((tab) => `/studies/pilot${tab}`)]) {
        expect((await page.goto(`${site.url}/admin${path}`)).status()).toBe(200);
        await expectAccessible(page);
        expect(await page.evaluate(() => document.documentElement.scrollWidth), path).toBe(width);
      }
    });
  }
});

test("Enter in a new condition's form saves nothing", async ({ page, site }) => {
  await site.openStudy();
  await signInAs(page, site, "admin");
  await page.goto(`${site.url}/admin/studies/pilot/conditions/new?preset=coco`);
  await Promise.all([
    page.waitForEvent("load"),
    page.getByLabel("Name", { exact: true }).press("Enter"),
  ]);
  expect(site.run("study show pilot")).not.toContain('name = "coco"');
  await button(page, "Save condition").click();
  await button(page, "Stop giving it out").last().click();
  await expect(page.getByText("not given to workers")).toBeVisible();
  expect(site.run("study show pilot")).toContain('name = "coco"');
});

test("an expired sign-in loses no text", async ({ page, site, context }) => {
  await site.openStudy();
  await signInAs(page, site, "admin");
  await page.goto(`${site.url}/admin/studies/pilot/settings`);
  await page.getByText("Consent and debrief").click();
  await page.getByLabel("Debrief").fill("An hour of writing");
  await context.clearCookies();
  await button(page, "Save settings").click();
  await expectAccessible(page);
  await signIn(await context.newPage(), site, "admin");
  await expect.poll(() => context.cookies()).toHaveLength(1);
  await button(page, "2. Send it again").click();
  await expect(page.getByText("The study is saved.")).toBeVisible();
  expect(site.run("study show pilot")).toContain("An hour of writing");
});
