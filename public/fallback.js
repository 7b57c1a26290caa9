// Keeps a page's plain form working while the browser bundle is not: before it starts, which on a
// poor connection may be never, and after it has failed.

const RETRY_MILLIS = 3000;

/** The bundle looks for this attribute on the root element, and then leaves the page alone. */
const FAILED = "data-script-failed";

/** @type {boolean} */
let isSubmitting = false;

/** @returns {boolean} */
function hasFailed() {
  return document.documentElement.hasAttribute(FAILED);
}

/** Whether this is a worker's page on which nothing saves typed text. @returns {boolean} */
function isSavedByHand() {
  return document.querySelector("[data-saved-by-hand]") !== null;
}

/** @returns {(HTMLTextAreaElement | HTMLInputElement)[]} */
function changedControls() {
  if (!isSavedByHand()) return [];
  const boxes = [...document.querySelectorAll("textarea")];
  const inputs = [...document.querySelectorAll("input")];
  return [
    ...boxes.filter((box) => box.value !== box.defaultValue),
    ...inputs.filter((input) => input.checked && !input.defaultChecked),
  ];
}

/** Runs Leptos's loader again. @returns {void} */
function loadAgain() {
  /** @type {HTMLScriptElement | null} */
  const loader = document.querySelector("script[type=module]:not([src])");
  if (loader === null || !isSavedByHand() || hasFailed()) return;
  const copy = document.createElement("script");
  Object.assign(copy, { type: "module", nonce: loader.nonce, text: loader.text });
  loader.replaceWith(copy);
}

/**
 * Tells a failure of the running bundle from one to load it, and from other scripts' errors.
 * @param {unknown} error
 * @returns {boolean}
 */
function isFromBundle(error) {
  if (!(error instanceof Error)) return false;
  return error.name === "RuntimeError" || (error.stack ?? "").includes("wasm-function");
}

/** @returns {void} */
function giveUpOnBundle() {
  document.documentElement.setAttribute(FAILED, "");
  /** @type {HTMLElement | null} */
  const state = document.querySelector("[data-by-hand-message]");
  if (state === null) return;
  state.setAttribute("data-saved-by-hand", "");
  state.textContent = state.dataset.byHandMessage ?? "";
  // With no report of active time, the server's clock times the work.
  document.querySelector("input[name=report]")?.remove();
}

/**
 * Saves the changed items as the plain form would. iOS never asks before it closes a page.
 * @returns {void}
 */
function saveInPassing() {
  const controls = changedControls();
  const form = controls[0]?.form;
  if (!form || isSubmitting) return;
  const fields = new URLSearchParams({ action: "save" });
  const sentAt = form.querySelector("input[name=sent_at]");
  if (sentAt instanceof HTMLInputElement) fields.append(sentAt.name, sentAt.value);
  for (const control of controls) {
    fields.append(control.name, control.value);
    const problem = control.closest("fieldset")?.querySelector("select");
    if (problem) fields.append(problem.name, problem.value);
  }
  navigator.sendBeacon(form.getAttribute("action") ?? "", fields);
}

addEventListener("error", (event) => {
  if (isFromBundle(event.error)) giveUpOnBundle();
});

addEventListener("unhandledrejection", (event) => {
  if (isFromBundle(event.reason)) {
    giveUpOnBundle();
  } else if (isSavedByHand()) {
    event.preventDefault();
    setTimeout(loadAgain, RETRY_MILLIS);
  }
});

// This listens on the way down, so that a failed bundle never gets to hold the form back.
addEventListener(
  "submit",
  (event) => {
    isSubmitting = true;
    if (hasFailed()) event.stopImmediatePropagation();
  },
  { capture: true },
);

addEventListener("input", ({ target }) => {
  isSubmitting = false;
  // The box may be saved in the background and then changed back, which must not pass for no change.
  const card = target instanceof Element ? target.closest("[data-position]") : null;
  card?.querySelector("input[name^=shown-]")?.remove();
});

addEventListener("beforeunload", (event) => {
  if (changedControls().length > 0 && !isSubmitting) event.preventDefault();
});

addEventListener("pagehide", saveInPassing);

addEventListener("visibilitychange", () => {
  if (document.hidden) saveInPassing();
});
