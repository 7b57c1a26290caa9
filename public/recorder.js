// Records one photo at a time on a spoken task's page, and lets the form go only once the sound has.

import { failureOf, level, listen, part } from "./microphone.js";
import { Recording } from "./recording.js";
import { UnsentSound } from "./unsent_sound.js";

const CATCH_UP_MILLIS = 1000;

const form = part(document, "form", HTMLFormElement);
const sentAt = Number(part(form, "[name=sent_at]", HTMLInputElement).value);
const [navigation] = performance.getEntriesByType("navigation");
const arrivedAt = navigation instanceof PerformanceNavigationTiming ? navigation.responseStart : 0;

const unsent = new UnsentSound((url, answer) => {
  const recording = recordings.find((known) => known.url === url);
  if (recording === undefined) return;
  recording.isSendingFailed = answer === "failed";
  if (answer === "refused") {
    recording.trouble = "sound_refused";
    if (recording.activity === "recording") inTurn(stop);
  }
  recording.receive(answer);
});
const recordings = [...form.querySelectorAll(".recorder")]
  .filter((element) => element instanceof HTMLElement)
  .map((element) => new Recording(element, unsent));

/** @type {{ recording: Recording, stopListening: () => Promise<void> } | null} */
let running = null;
let turn = unsent.recover();
let isReadyToSubmit = false;

/**
 * Opening and closing the microphone take a while, and must not overtake each other.
 * @param {() => Promise<void>} step
 * @returns {Promise<void>}
 */
function inTurn(step) {
  turn = turn.then(step);
  return turn;
}

/** @returns {Promise<void>} */
async function stop() {
  if (running === null) return;
  const { recording, stopListening } = running;
  running = null;
  await stopListening();
  recording.activity = "idle";
  recording.show();
}

/**
 * @param {Recording} recording
 * @param {string} trouble
 * @returns {void}
 */
function stopFor(recording, trouble) {
  recording.trouble = trouble;
  inTurn(stop);
}

/**
 * @param {Recording} recording
 * @returns {Promise<void>}
 */
async function start(recording) {
  for (const { player } of recordings) player.pause();
  recording.trouble = recording.isFull ? "recording_is_full" : "";
  if (recording.isFull) return recording.show();
  const take = crypto.randomUUID?.();
  let [began, next] = [0, 0];
  /** @type {(samples: Int16Array<ArrayBuffer>, isLast: boolean) => void} */
  const keep = (samples, isLast) => {
    unsent.add({ url: recording.url, take, began, start: next, samples, isLast });
    next += samples.length;
    recording.meter.value = level(samples);
    if (recording.isFull && !isLast) stopFor(recording, "recording_is_full");
    recording.show();
  };
  recording.activity = "opening";
  try {
    const stopListening = await listen(keep, () => stopFor(recording, "microphone_lost"));
    began = Math.round(sentAt + performance.now() - arrivedAt);
    running = { recording, stopListening };
    recording.activity = "recording";
  } catch (error) {
    recording.activity = "idle";
    recording.trouble = `microphone_${failureOf(error)}`;
  }
  recording.show();
}

/**
 * @param {Recording} recording
 * @returns {void}
 */
function toggle(recording) {
  if (recording.activity === "opening") return;
  inTurn(async () => {
    const wasRunning = running?.recording === recording;
    await stop();
    if (!wasRunning) await start(recording);
  });
}

/** Returns the recording whose controls are nearest to the top third of the window. @returns {Recording} */
function inView() {
  const distance = (/** @type {Recording} */ { button }) =>
    Math.abs(button.getBoundingClientRect().top - innerHeight / 3);
  return recordings.reduce((best, other) => (distance(other) < distance(best) ? other : best));
}

for (const recording of recordings) {
  recording.button.addEventListener("click", () => toggle(recording));
  // The microphone would pick up what is played.
  recording.player.addEventListener("play", () => inTurn(stop));
  // Listening is work too, and the task's script counts time from such signs of life.
  recording.player.addEventListener("timeupdate", () => dispatchEvent(new Event("pointermove")));
  recording.show();
}

addEventListener("keydown", (event) => {
  const isTyping = event.target instanceof Element && event.target.closest("textarea, select");
  const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
  if (event.key?.toLowerCase() !== "r" || isTyping || hasModifier || event.repeat) return;
  const recording = running?.recording ?? inView();
  recording.button.focus();
  toggle(recording);
});

// This listens on the way down, so that the task's script judges the form with all its sound.
addEventListener(
  "submit",
  async (event) => {
    const isBehind = (/** @type {Recording} */ one) => !one.isSettled || one.hasUntold;
    if (isReadyToSubmit || !recordings.some(isBehind)) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    await inTurn(stop);
    // The first may have begun before the last block was added.
    if (await unsent.flush()) await unsent.flush();
    await Promise.all(recordings.filter((one) => one.hasUntold).map((one) => one.catchUp()));
    const unsettled = recordings.find((one) => !one.isSettled);
    if (unsettled) return unsettled.button.focus();
    isReadyToSubmit = true;
    // A form ignores a submission that is asked for while it is still handling the last.
    setTimeout(() => {
      form.requestSubmit(event.submitter);
      isReadyToSubmit = false;
    });
  },
  { capture: true },
);

addEventListener("beforeunload", (event) => {
  const hasUnsent = recordings.some((one) => !one.isSettled);
  if (running !== null || (hasUnsent && unsent.isAtRisk)) event.preventDefault();
});

/** @returns {Promise<void>} */
async function keepCatchingUp() {
  await Promise.all(recordings.map((recording) => recording.catchUp()));
  setTimeout(keepCatchingUp, CATCH_UP_MILLIS);
}

// Until earlier pages' sound is taken up, a take may seem whole that is not.
turn.then(() => setTimeout(keepCatchingUp, CATCH_UP_MILLIS));
