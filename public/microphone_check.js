// Listens until the server has heard speech, and then lets the worker go on.

import { failureOf, level, listen, part, phrase } from "./microphone.js";

const ASK_EVERY_MILLIS = 1500;
const TRIES = 10;

const check = part(document, ".microphone-check", HTMLElement);
const button = part(check, "button[type=button]", HTMLButtonElement);
const meter = part(check, "meter", HTMLMeterElement);
const status = part(check, "[role=status]", HTMLElement);
const trouble = part(check, ".trouble", HTMLElement);
const form = part(check, "form", HTMLFormElement);

/**
 * @param {string} query
 * @param {Blob | null} body
 * @returns {Promise<string>}
 */
async function tell(query, body) {
  try {
    const signal = AbortSignal.timeout(20_000);
    const response = await fetch(`${check.dataset.url}${query}`, { method: "POST", body, signal });
    // The check is gone once it has been passed in another tab, and the form knows what comes next.
    if (response.status === 404) return "heard";
    return response.ok ? await response.json() : "unreachable";
  } catch {
    return "unreachable";
  }
}

/** @returns {Promise<string>} */
async function tryMicrophone() {
  /** @type {Int16Array<ArrayBuffer>[]} */
  const blocks = [];
  let stop;
  try {
    stop = await listen(
      (samples) => {
        blocks.push(samples);
        meter.value = level(samples);
      },
      () => {},
    );
  } catch (error) {
    await tell(`?failure=${failureOf(error)}`, null);
    return failureOf(error);
  }
  status.textContent = phrase("microphone_listening");
  let outcome = "silent";
  for (let tries = 0; tries < TRIES && outcome === "silent"; tries++) {
    await new Promise((resolve) => setTimeout(resolve, ASK_EVERY_MILLIS));
    outcome = await tell("", new Blob(blocks.slice(-40)));
  }
  await stop();
  return outcome;
}

button.addEventListener("click", async () => {
  button.disabled = true;
  trouble.textContent = "";
  const outcome = await tryMicrophone();
  const isHeard = outcome === "heard";
  meter.value = 0;
  status.textContent = isHeard ? phrase("microphone_works") : "";
  trouble.textContent = isHeard ? "" : phrase(`microphone_${outcome}`);
  button.disabled = false;
  form.hidden = !isHeard;
  check.toggleAttribute("data-passed", isHeard);
  (isHeard ? part(form, "button", HTMLButtonElement) : button).focus();
});
