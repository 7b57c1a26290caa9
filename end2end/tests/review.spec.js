// The review console.

import { expect } from "@playwright/test";
import { button, expectAccessible, link, png, signInAs, test } from "./site.js";

const caption = (page) => page.locator(".caption");
const labels = (site) =>
  site
    .rows("labels")
    .filter((row) => row.holds === "true")
    .map((row) => row.label);

test.beforeEach(async ({ page, site }) => {
  await site.openStudy();
  const rows = [2, 3, 4, 5, 6, 7].map((count) => `first,${(count % 3) + 1}.png,${count} dogs`);
  site.run(
    `captions import pilot ${site.write("c.csv", `condition,image,caption\n${rows.join("\n")}`)}`,
  );
  await signInAs(page, site, "researcher");
  await page.goto(`${site.url}/admin/studies/pilot/review`, { waitUntil: "networkidle" });
});

test("keys judge, skip and undo, and every hit is seen", async ({ page, site }) => {
  const press = async (key) => {
    const shown = await caption(page).textContent();
    await page.keyboard.press(key);
    await expect(page.getByText(shown)).toBeHidden();
    return shown;
  };
  const skipped = await press("s");
  await page.keyboard.type("ntrust it");
  await page.keyboard.press("Escape");
  const undone = await press("t");
  await press("z");
  await expect(caption(page)).toHaveText(undone);
  await expect(page.getByLabel("Note")).toHaveValue("trust it");
  for (const key of ["2", "F", "u", "t", "t"]) await press(key);
  await expect(page.getByText("5 of 6")).toBeVisible();
  expect(await press("t")).toBe(skipped);

  await link(page, "Adjudicate").click();
  await expect(page.getByText("researcher: unsure")).toBeVisible();
  expect(labels(site)).toEqual(["false", "false", "unsure", "true", "true", "true"]);
  expect(site.rows("labels")[1]).toMatchObject({ reason: "not_in_image", note: "trust it" });
});

test("Z undoes the last verdict of all", async ({ page, site }) => {
  for (let judged = 0; judged < 6; judged++) {
    await expect(page.getByText(`${judged} of 6`)).toBeVisible();
    await page.keyboard.press("t");
  }
  await expect(page.getByRole("button", { name: "Undo the last" })).toBeVisible();
  await page.waitForLoadState();
  await page.keyboard.press("z");
  await expect(page.getByText("5 of 6")).toBeVisible();
  expect(labels(site)).toHaveLength(5);
});

test("the next hits need no network, and unsaved verdicts are told of and kept", async ({
  page,
  site,
  context,
}) => {
  await context.setOffline(true);
  for (let judged = 1; judged <= 3; judged++) {
    await page.keyboard.press("t");
    await expect(page.getByText(`${judged} of 6`)).toBeVisible();
    expect(
      await page.locator("img:visible").evaluate((image) => image.naturalWidth),
    ).toBeGreaterThan(0);
  }
  await expect(page.getByRole("alert")).toContainText("3 verdicts not saved yet, retrying");
  await context.setOffline(false);
  await expect(page.getByRole("alert")).toBeHidden();
  expect(labels(site)).toHaveLength(3);

  await site.kill();
  await button(page, "False").dblclick();
  await page.keyboard.press("Space");
  await expect(page.getByRole("alert")).toContainText("1 verdict not saved");
  const url = page.url();
  await page.close();
  await site.start();
  await (await context.newPage()).goto(url);
  await expect.poll(() => labels(site)).toEqual(["true", "true", "true", "false"]);
});

test.describe("with scripts off", () => {
  test.use({ javaScriptEnabled: false });

  test("the buttons judge and undo", async ({ page, site }) => {
    const first = await caption(page).textContent();
    await button(page, "True").click();
    await expect(page.getByText("1 of 6")).toBeVisible();
    await button(page, "Undo").click();
    await expect(caption(page)).toHaveText(first);
    await button(page, "False: not that sense").click();
    await expect(page.getByText("1 of 6")).toBeVisible();
    expect(labels(site)).toEqual(["false"]);
  });
});

test("an audit's remote image loads only when the reviewer asks", async ({ page, site }) => {
  const asked = [];
  await page.route("https://photos.invalid/**", (route) => {
    asked.push(route.request().headers().referer);
    return route.fulfill({ body: png(1), contentType: "image/png" });
  });
  const rows = [2, 3].map((count) => `${count} dogs\thttps://photos.invalid/${count}.png`);
  site.run(`audit ${site.write("web.tsv", `caption\turl\n${rows.join("\n")}`)} --save web`);
  await link(page, "Audits").click();
  await expectAccessible(page);
  await link(page, "Review").click();
  await page.waitForLoadState("networkidle");
  expect(asked).toEqual([]);

  await page.keyboard.press("l");
  await expect.poll(() => page.locator("img").evaluate((image) => image.naturalWidth)).toBe(640);
  await page.keyboard.press("t");
  await expect(page.getByRole("link", { name: "Load the image" })).toBeVisible();
  expect(asked).toEqual([undefined]);
  await page.keyboard.press("f");
  await link(page, "See the results").click();
  await expect(page.getByText("100.00 / 50.00")).toBeVisible();
});

test("one key says that all of a caption's hits are true, and Z takes them all back", async ({
  page,
  site,
}) => {
  for (let judged = 0; judged < 6; judged++) {
    await expect(page.getByText(`${judged} of 6`)).toBeVisible();
    await expect(page.getByRole("heading", { name: "Is this true" })).toBeVisible();
    await expect(page.getByText("in the same caption")).toBeHidden();
    await page.keyboard.press("f");
  }
  await expect(page.getByText("Every hit has a label")).toBeVisible();
  const rows = [1, 2].map((photo) => `first,${photo}.png,two dogs under tree x${photo} but not me`);
  site.run(
    `captions import pilot ${site.write("d.csv", `condition,image,caption\n${rows.join("\n")}`)}`,
  );
  await page.goto(`${site.url}/admin/studies/pilot/review`, { waitUntil: "networkidle" });
  await expect(page.locator(".other-hits mark")).toHaveCount(2);
  await expectAccessible(page);
  await page.keyboard.press("a");
  await expect(page.getByText("9 of 12")).toBeVisible();
  await page.keyboard.press("z");
  await expect(page.getByText("6 of 12")).toBeVisible();
  await page.keyboard.press("f");
  await page.getByRole("button", { name: "Both are true" }).click();
  await expect(page.getByRole("button", { name: "All 3 are true" })).toBeVisible();
  await page.keyboard.press("a");
  await expect(page.getByText("Every hit has a label")).toBeVisible();
  expect(labels(site).filter((label) => label === "true")).toHaveLength(5);
});
