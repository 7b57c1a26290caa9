// A model as annotator and as judge, against a stand-in for its endpoint.

import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { expect } from "@playwright/test";
import { button, expectAccessible, link, signInAs, test } from "./site.js";

test("a model captions and judges from the pages, and a label gives the assisted figure", async ({
  page,
  site,
}) => {
  let requests = 0;
  const endpoint = createServer(async (request, response) => {
    requests += 1;
    const isJudging = (await text(request)).includes("true or false");
    const content = isJudging ? "True" : "Two grey <b>walls</b> stand in a plain empty room";
    response.end(JSON.stringify({ choices: [{ message: { content }, finish_reason: "stop" }] }));
  });
  await once(endpoint.listen(0, "127.0.0.1"), "listening");
  await site.openStudy();
  site.run(`models add vlm --url http://127.0.0.1:${endpoint.address().port}/v1 --model m`);
  await signInAs(page, site, "researcher");
  await page.goto(`${site.url}/admin/studies/pilot`);

  await link(page, "Captions").click();
  await link(page, "Models").click();
  await expectAccessible(page);
  await button(page, "Plan the captioning").click();
  await expect(page.getByText("Photos and instructions will go to 127.0.0.1")).toBeVisible();
  expect(requests).toBe(0);
  await button(page, "Send 3 requests").click();
  await expect(page.getByText("Stored 3 captions from 3 requests")).toBeVisible();
  await page.goto(`${site.url}/admin/studies/pilot/models`);
  await button(page, "Plan the judging").click();
  await button(page, "Send 3 requests").click();
  await expect(page.getByText("Stored 3 predictions")).toBeVisible();
  await expectAccessible(page);
  endpoint.close();

  await page.goto(`${site.url}/admin/studies/pilot/review`);
  await expect(page.locator(".caption")).toContainText("<b>walls</b>");
  await page.getByRole("button", { name: /^True/ }).click();
  await expect.poll(() => site.rows("labels").length).toBe(1);
  await page.goto(`${site.url}/admin/studies/pilot/results`);
  await page.getByText("Estimates with a model as judge").click();
  await expect(
    page.getByRole("row", { name: /^vlm first-vlm by a model counting 3 3 1 100/ }),
  ).toBeVisible();
  await expectAccessible(page);
});
