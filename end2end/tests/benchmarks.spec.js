// A benchmark from its upload to its results, with staff answering by key, and workers in a study.

import { expect } from "@playwright/test";
import {
  button,
  CODE,
  expectAccessible,
  hydrated,
  link,
  png,
  saveState,
  sidewaysOverflow,
  signInAs,
  test,
} from "./site.js";

const file = (name, content) => ({ name, mimeType: "text/plain", buffer: Buffer.from(content) });

test("a benchmark is uploaded, answered by key and scored", async ({ page, site }) => {
  const items = [1, 2, 3].map((number) => ({
    filename: `${number}.png`,
    caption_options: ["8 walls", "9 walls", "10 walls"],
    gold_index: 2,
  }));
  await site.start();
  await signInAs(page, site, "researcher");
  await link(page, "Benchmarks").click();
  await expectAccessible(page);
  await page.getByLabel("Name", { exact: true }).fill("walls");
  await page.getByLabel("The items").setInputFiles(file("counting.json", JSON.stringify(items)));
  await page
    .getByLabel("Their images")
    .setInputFiles([1, 2, 3].map((number) => file(`${number}.png`, png(number))));
  await button(page, "Import").click();
  await expect(page.getByText("Imported the benchmark “walls”: 3 items")).toBeVisible();

  await page.goto(`${site.url}/admin/benchmarks/walls`);
  await page.getByLabel("Answers file").setInputFiles(file("a.csv", "item,reply\n0,10\n1,9\n2,?"));
  await page.getByLabel("name in the tables").fill("mine");
  await button(page, "Upload").click();
  await link(page, "mine").click();
  await expect(page.getByText("chosen 9 walls")).toBeVisible();
  await expectAccessible(page);

  await page.goto(`${site.url}/admin/benchmarks/walls/console`);
  await expectAccessible(page);
  for (const [key, after] of [
    ["8", "1 of 3"],
    ["z", "0 of 3"],
    ["0", "1 of 3"],
    ["0", "2 of 3"],
    ["9", "You have answered every item"],
  ]) {
    await expect(page.locator("kbd").first()).toBeVisible();
    await page.keyboard.press(key);
    await expect(page.getByText(after)).toBeVisible();
  }

  await link(page, "Back to the benchmarks").click();
  await expect(page.getByRole("row", { name: /^mine 33\.3 .* 1 unreadable/ })).toBeVisible();
  await expect(page.getByRole("row", { name: /^People 66\.7/ })).toBeVisible();
  await expectAccessible(page);
  await link(page, "walls").click();
  await page.getByText("Show those items").click();
  await expect(page.getByText("1 of 1 chose 9 walls")).toBeVisible();
  await expectAccessible(page);
});

// Imports the benchmark "walls", in which 10 is always right.
function importWalls(site, count) {
  const items = Array.from({ length: count }, (_, number) => {
    site.write(`${number}.png`, png(number));
    const options = ["8 walls", "9 walls", "10 walls"];
    return { filename: `${number}.png`, caption_options: options, gold_index: 2 };
  });
  site.write("counting.json", JSON.stringify(items));
  site.run("benchmarks import walls counting.json");
}

const people = (site) => JSON.parse(site.run("benchmarks table --json")).benchmarks.walls.people;

test("the console drops no key while it waits for the server", async ({ page, site }) => {
  importWalls(site, 6);
  await site.start();
  await signInAs(page, site, "reviewer");
  await page.goto(`${site.url}/admin/benchmarks/walls/console`);
  let release;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  await page.route("**/console", (route) => released.then(() => route.continue()));
  await page.keyboard.type("008z09");
  await expect(page.getByText("1 of 6")).toBeVisible();
  release();
  await expect.poll(() => people(site)).toMatchObject({ answered: 4, accuracy_pct: 75 });
  await expect(page.getByText("4 of 6")).toBeVisible();

  await page.getByRole("button", { name: "10 walls" }).dblclick();
  await expect(page.getByRole("heading", { name: "Which caption" })).toBeFocused();
  await page.keyboard.press("z");
  await expect(page.getByText("4 of 6")).toBeVisible();
  await expect.poll(() => people(site).answered).toBe(4);

  await site.kill();
  await page.keyboard.press("0");
  await expect(page.getByRole("alert")).toContainText("may not have been stored");
});

async function openWallsStudy(site) {
  importWalls(site, 3);
  site.write(
    "study.toml",
    `slug = "pilot"\ntitle = "Count walls"\ntask = "benchmark"\nbenchmark = "walls"
     estimate = "2m"\nhourly_rate = 15\ncompletion_code = "${CODE}"`,
  );
  site.run("study apply study.toml");
  site.run("study open pilot");
  await site.start();
}

const option = (page, item, text) => page.locator("fieldset").nth(item).getByLabel(text);

test("a worker's choices save themselves, and two tabs settle a difference", async ({
  context,
  page,
  site,
}) => {
  await openWallsStudy(site);
  await page.goto(site.link());
  await button(page, "I agree to take part").click();
  await hydrated(page);
  await expectAccessible(page);
  expect((await page.locator(".choices label").first().boundingBox()).height).toBeLessThan(60);
  const other = await context.newPage();
  await other.goto(page.url());
  await hydrated(other);

  await other.route("**/save", (route) => route.abort());
  await option(other, 0, "9 walls").check();
  await option(page, 0, "10 walls").check();
  await expect(saveState(page)).toHaveText("Saved");
  await other.unroute("**/save");
  await expect(other.locator(".conflict blockquote")).toHaveText("10 walls", { timeout: 15_000 });
  await button(other, "Use that answer").click();
  await expect(option(other, 0, "10 walls")).toBeChecked();
  await other.close();

  await page.reload();
  await hydrated(page);
  await expect(option(page, 0, "10 walls")).toBeChecked();
  await button(page, "Finish").click();
  await expect(page.getByText("2 photos have no answer")).toBeVisible();
  await expect(option(page, 1, "8 walls")).toBeFocused();
  await expectAccessible(page);
  await page.setViewportSize({ width: 360, height: 640 });
  expect(await sidewaysOverflow(page)).toBe(0);

  await option(page, 1, "10 walls").check();
  await option(page, 2, "8 walls").check();
  await button(page, "Finish").click();
  await expect(page.getByText(CODE)).toBeVisible();
  const answers = site.rows("answers").map((row) => `${row.answer} ${row.correct}`);
  expect(answers).toEqual(["10 walls true", "10 walls true", "8 walls false"]);
  expect(site.rows("workers")[0].time_source).toBe("browser");
});

test.describe("without scripts", () => {
  test.use({ javaScriptEnabled: false });

  test("a worker answers a benchmark", async ({ page, site }) => {
    await openWallsStudy(site);
    await page.goto(site.link());
    await button(page, "I agree to take part").click();
    await option(page, 0, "9 walls").check();
    await button(page, "Save").click();
    await expect(option(page, 0, "9 walls")).toBeChecked();
    for (const item of [1, 2]) await option(page, item, "10 walls").check();
    await button(page, "Finish").click();
    await expect(page.getByText(CODE)).toBeVisible();
    expect(people(site).answered).toBe(3);
  });
});
