// A benchmark from its upload to its results, with a person answering by key.

import { expect } from "@playwright/test";
import { button, expectAccessible, link, png, signInAs, test } from "./site.js";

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
