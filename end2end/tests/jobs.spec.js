// Following long work on the Jobs page.

import { once } from "node:events";
import { expect } from "@playwright/test";
import { button, expectAccessible, signInAs, test } from "./site.js";

test("a command's import shows its progress, and Cancel leaves nothing of it", async ({
  page,
  site,
}) => {
  await site.openStudy();
  await signInAs(page, site, "researcher");
  const rows = Array.from({ length: 200_000 }, (_, row) => `1.png,two dogs and kite ${row}`);
  site.write("captions.csv", ["image,caption", ...rows].join("\n"));
  const command = site.spawn("captions import pilot captions.csv --condition first");
  const ended = once(command, "exit");

  try {
    await expect.poll(() => site.run("jobs list"), { timeout: 60_000 }).toContain("pilot");
    await page.goto(`${site.url}/admin/jobs`);
    await expect(page.locator(".job")).toContainText("Importing captions into “pilot”");
    await expect(page.locator(".job progress")).toBeVisible({ timeout: 60_000 });
    await expectAccessible(page);
    await button(page, "Cancel").click();
    const [status] = await ended;
    expect(status).toBe(1);
  } finally {
    command.kill("SIGKILL");
  }
  await expect(page.getByText("Nothing is running.")).toBeVisible();
  expect(site.drafts()).toEqual([]);
});
