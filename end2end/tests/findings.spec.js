// From the objects that captions leave out, and their words, to a planned study.

import { expect } from "@playwright/test";
import { button, expectAccessible, link, sidewaysOverflow, signInAs, test } from "./site.js";

test("a researcher goes from a chart and some words to a plan with its power", async ({
  page,
  site,
}) => {
  await site.openStudyWith(`recruitment = "panel"
hourly_rate = 15
[[conditions]]
name = "plain"
preset = "coco"
[[conditions]]
name = "rich"
preset = "ours"`);
  const photos = [1, 2, 3];
  const instances = {
    images: photos.map((id) => ({ id, file_name: `${id}.png`, width: 4, height: 3 })),
    annotations: photos.map((id) => ({ image_id: id, category_id: 1, bbox: [1, 1, 2, 1] })),
    categories: [{ id: 1, name: "handbag" }],
  };
  const rows = [...Array(10).keys()].flatMap((worker) => [
    `plain,${(worker % 3) + 1}.png,A dog x${worker},p${worker}`,
    `rich,${(worker % 3) + 1}.png,A purse x${worker},r${worker}`,
  ]);
  site.run(
    `captions import pilot ${site.write("c.csv", `condition,image,caption,worker\n${rows.join("\n")}`)}`,
  );
  await signInAs(page, site, "researcher");
  const check = async () => {
    await expectAccessible(page);
    await page.setViewportSize({ width: 390, height: 800 });
    expect(await sidewaysOverflow(page)).toBe(0);
    await page.setViewportSize({ width: 1366, height: 768 });
  };

  await page.goto(`${site.url}/admin/images/set`, { waitUntil: "networkidle" });
  await page.getByText("Objects in the photos").click();
  const buffer = Buffer.from(JSON.stringify(instances));
  await page
    .getByLabel("COCO instances file")
    .setInputFiles({ name: "i.json", mimeType: "application/json", buffer });
  await button(page, "Import objects").click();
  await expect(page.getByText("Gave 3 images")).toBeVisible();

  await page.goto(`${site.url}/admin/studies/pilot/results`);
  await link(page, "Objects").click();
  await check();
  await link(page, "handbag").click();
  await expect(page.locator(".outlined rect")).toHaveCount(3);
  await check();

  await link(page, "Words").click();
  await page.getByLabel("purse", { exact: true }).check();
  await check();
  await button(page, "Make the ticked words a type").click();
  await expect(page.getByText("Added the type “purse”")).toBeVisible();
  await link(page, "Results").click();
  await button(page, "Set up a fresh study").click();
  await expect(page.getByLabel("purse in rich")).toBeChecked();
  await button(page, "Simulate").click();
  await expect(page.getByText("For 80% it takes")).toBeVisible();
  await check();
});
