// Speaking a caption: the microphone check, the recorder, and what sound survives.
import { expect } from "@playwright/test";
import {
  box,
  button,
  CODE,
  EIGHT_WORDS,
  expectAccessible,
  hydrated,
  link,
  sidewaysOverflow,
} from "./site.js";
import { passCheck, speak, TRANSCRIPT, test } from "./sound.js";

const openSpoken = (site, settings = "") =>
  site.openStudyWith(`hourly_rate = 15\ncompletion_code = "${CODE}"\nfirst_images = 1\n${settings}
[[conditions]]\nname = "spoken"\npreset = "pixmo"\ninput = "speech"\nmin_seconds = 3`);
const card = (page) => page.locator("fieldset");
const shownSeconds = async (page) =>
  Number((await page.locator(".recorded").textContent()).split(":")[1]);
const untilSecond = (page, second) =>
  expect.poll(() => shownSeconds(page)).toBeGreaterThanOrEqual(second);

async function storedSeconds(page) {
  const state = await (await fetch(`${page.url()}/sound/0/takes`)).json();
  return state.recorded_samples / 16_000;
}

test("a worker speaks, listens, adds more, corrects the transcript and finishes", async ({
  page,
  site,
  transcriber,
  browserName,
}) => {
  await openSpoken(site, 'transcriber = "whisper"');
  await passCheck(page, site.link());
  await button(page, "Finish").click();
  await expect(card(page)).toContainText("Record more of this description");

  await page.keyboard.press("r");
  await expect(button(page, "Stop")).toBeVisible();
  await expect
    .poll(() => page.locator("meter").evaluate((meter) => meter.value))
    .toBeGreaterThan(0.2);
  await expect(page.locator(".spoken")).toHaveText(/^\d+ seconds spoken/);
  await page.keyboard.press("r");
  await expect(box(page, 0)).toHaveValue(TRANSCRIPT);
  const duration = () =>
    page.locator("audio").evaluate((audio) => {
      if (audio.readyState === 0) audio.play().catch(() => {});
      return audio.duration;
    });
  await expect.poll(duration).toBeCloseTo(await storedSeconds(page), 1);
  if (browserName === "chromium") await expectAccessible(page);

  await box(page, 0).fill(TRANSCRIPT.replace("Two", "Three"));
  transcriber.text = "at dusk";
  const before = await shownSeconds(page);
  await button(page, "Add more").click();
  await untilSecond(page, before + 3);
  await button(page, "Stop").click();
  const caption = `${TRANSCRIPT.replace("Two", "Three")} at dusk`;
  await expect(box(page, 0)).toHaveValue(caption);
  await page.reload();
  await hydrated(page);
  await button(page, "Finish").click();
  await expect(link(page, "Return to Prolific")).toBeVisible();
  expect(site.rows("captions")[0]).toMatchObject({
    caption,
    transcript: `${TRANSCRIPT} at dusk`,
    transcript_use: "corrected",
  });
  expect(site.rows("workers")[0].signals).toBe("");
});

test("sound survives a killed server and a tab that is closed meanwhile", async ({
  page,
  context,
  site,
}) => {
  await openSpoken(site);
  await passCheck(page, site.link());
  const address = page.url();
  await button(page, "Record").click();
  await untilSecond(page, 3);
  await site.kill();
  await expect(page.locator(".recorder .trouble")).toContainText("not saved yet");
  await expect(page.locator(".save-state")).toBeHidden();
  await untilSecond(page, 9);
  const next = await context.newPage();
  await page.close();

  await site.start();
  await next.goto(address);
  await expect.poll(() => storedSeconds(next)).toBeGreaterThanOrEqual(8.75);
  await expect(next.locator("audio")).toBeVisible();
  await hydrated(next);
  await box(next, 0).fill(EIGHT_WORDS);
  await button(next, "Finish").click();
  await expect(link(next, "Return to Prolific")).toBeVisible();
});

test("with a dead transcriber, Finish ends the recording, and the caption comes later", async ({
  page,
  site,
  transcriber,
}) => {
  transcriber.isDown = true;
  await openSpoken(site, 'transcriber = "whisper"');
  await passCheck(page, site.link());
  await button(page, "Record").click();
  await expect(page.locator(".spoken")).toHaveText(/^\d+ seconds spoken/);
  await button(page, "Finish").click();
  await expect(link(page, "Return to Prolific")).toBeVisible();
  expect(site.drafts()).toEqual([]);
  transcriber.isDown = false;
  await expect.poll(() => site.drafts(), { timeout: 40_000 }).toEqual([TRANSCRIPT]);
});

test("typed text is never overwritten by a late transcript, and starting again clears both", async ({
  page,
  site,
  transcriber,
}) => {
  transcriber.isDown = true;
  await page.setViewportSize({ width: 375, height: 667 });
  await openSpoken(site, 'transcriber = "whisper"');
  await passCheck(page, site.link());
  await speak(card(page));
  await expect(card(page)).toContainText("You need not wait");
  await box(page, 0).fill("A dog");
  transcriber.isDown = false;
  await expect(page.locator(".offer")).toContainText(TRANSCRIPT, { timeout: 40_000 });
  await expect(page.locator(".offer")).toBeVisible();
  await expect(box(page, 0)).toHaveValue("A dog");
  await box(page, 0).fill(EIGHT_WORDS);
  await expect(page.locator(".offer")).toBeVisible();
  expect(await sidewaysOverflow(page)).toBe(0);

  page.once("dialog", (dialog) => dialog.accept());
  await button(page, "Start again").click();
  await expect(button(page, "Record")).toBeVisible();
  await expect(box(page, 0)).toHaveValue("");
  expect(await storedSeconds(page)).toBe(0);
});

test("someone who refuses the microphone is told what to do, and is counted", async ({
  page,
  site,
  browserName,
}) => {
  await openSpoken(site);
  await page.goto(site.link());
  await button(page, "I agree to take part").click();
  await expect(button(page, "Check my microphone")).toBeVisible();
  await page.evaluate(() => {
    navigator.mediaDevices.getUserMedia = () =>
      Promise.reject(new DOMException("", "NotAllowedError"));
  });
  await button(page, "Check my microphone").click();
  await expect(page.getByRole("alert")).toContainText("may not use the microphone");
  await expect(page.locator("main")).toContainText("Cancel participation");
  await expect(button(page, "Continue")).toBeHidden();
  if (browserName === "chromium") await expectAccessible(page);
  const { speech } = JSON.parse(site.run("results pilot --json"));
  expect(speech.stopped_at_microphone_check).toEqual({ refused: 1 });
  expect(site.rows("workers")).toEqual([]);
});
