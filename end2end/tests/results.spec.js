// The demo's sample study, on a laptop's screen: its results, its report and its tables.

import { expect } from "@playwright/test";
import { button, expectAccessible, link, signIn, test } from "./site.js";

const LONG_NAME = "The authors’ own instructions for all four types, word for word";

test.use({ viewport: { width: 1280, height: 800 } });

async function openSample(page, site) {
  await site.start("demo");
  await expect.poll(() => site.output).toContain("password: ");
  await signIn(page, site, "demo", site.output.match(/password: (\S+)/)[1]);
  await expect(button(page, "Sign out")).toBeVisible();
  return `${site.url}/admin/studies/sample`;
}

test("the first screen has the finding, the figure and the table", async ({ page, site }) => {
  await page.goto(`${await openSample(page, site)}/results`);
  await expect(page.getByRole("region", { name: "Finding" })).toContainText("“Ours” has more");
  await expect(page.locator(".chart")).toBeInViewport({ ratio: 1 });
  await expect(page.getByRole("table").filter({ hasText: "Mean words" })).toBeInViewport({
    ratio: 1,
  });
  await page.getByText("Comparisons with the baseline").click();
  await expect(page.getByRole("columnheader", { name: "p (adjusted)" })).toBeVisible();
  await expectAccessible(page);

  const download = page.waitForEvent("download");
  await link(page, "Download the report").click();
  expect((await download).suggestedFilename()).toBe("sample-report.zip");
});

test("every table fits, also with a long display name", async ({ page, site }) => {
  const study = await openSample(page, site);
  await page.goto(`${study}/conditions`);
  await page.getByText("How results show it").last().click();
  await page.getByLabel("Shown in tables as").last().fill(LONG_NAME);
  await button(page, "Save").click();
  await expect(page.getByRole("heading", { name: LONG_NAME })).toBeVisible();

  site.run(`audit ${site.write("corpus.txt", "two birds")} --save corpus`);
  const general = [
    "/audits?study=sample&paper=true",
    "/audits/corpus",
    "/benchmarks",
    "/benchmarks/generated-counting",
    "/log",
  ];
  const ofStudy = ["", "/submissions", "/results?paper=true", "/pay", "/payments/1", "/log"];
  for (const path of [...general, ...ofStudy.map((tab) => `/studies/sample${tab}`)]) {
    await page.goto(`${site.url}/admin${path}`);
    const overflows = await page.locator(".table").evaluateAll((tables) => {
      for (const details of document.querySelectorAll("details")) details.open = true;
      return tables.map((table) => table.scrollWidth - table.clientWidth);
    });
    expect(new Set(overflows), path).toEqual(new Set([0]));
  }
});

test("an audit starts from an uploaded file", async ({ page, site }) => {
  await openSample(page, site);
  await link(page, "Audits").click();
  await page.getByLabel("Name", { exact: true }).fill("web");
  await page
    .getByLabel("File of captions")
    .setInputFiles(site.write("web.txt", "two birds\na bird"));
  await button(page, "Start the audit").click();
  await expect(page.getByText("Counted 2 captions")).toBeVisible();
});
