// Paying bonuses by pasted lines.

import { expect } from "@playwright/test";
import { begin, button, expectAccessible, finish, link, signInAs, test } from "./site.js";

test("a granted bonus goes from Prolific's export to the ledger, once", async ({ page, site }) => {
  await site.openStudy();
  await begin(page, site.link());
  await finish(page);
  const { participant_id: participant, submission_id: submission } = site.rows("workers")[0];
  await signInAs(page, site, "researcher");
  await page.goto(`${site.url}/admin/studies/pilot/pay`);

  const file = `Submission id,Participant id,Status,Completion code\n${submission},${participant},AWAITING REVIEW,NOCODE`;
  await page.getByLabel("Prolific’s export").setInputFiles(site.write("export.csv", file));
  await button(page, "Import").click();
  await expect(page.getByRole("region", { name: "Mismatches" })).toContainText("NOCODE");

  await link(page, "w0001").first().click();
  await page.getByText("Change the bonus").click();
  await page.getByLabel("Bonus", { exact: true }).fill("1.5");
  await page.getByLabel("Reason for the change").fill("A slow connection");
  await button(page, "Set bonus").click();

  await link(page, "Pay").click();
  await button(page, "Reserve and get the lines").click();
  await expect(page.locator("pre")).toHaveText(`${submission},1.50`);
  await expectAccessible(page);
  await page.getByLabel("Note").press("Enter");
  expect(site.run("pay ledger pilot")).toContain("reserved");
  await button(page, "Mark as paid").click();
  await link(page, "Pay").click();
  await expect(page.getByText("Nothing is due.")).toBeVisible();
  expect(site.rows("workers")[0].bonus_paid).toBe("1.50");
});
