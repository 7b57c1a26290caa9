// Stands in until the browser bundle runs, which on a poor connection may be never. Nothing saves
// typed text meanwhile.

const RETRY_MILLIS = 3000;

/** @type {boolean} */
let isSubmitting = false;

/** @returns {boolean} */
function isWaiting() {
  return document.querySelector("[data-saved-by-hand]") !== null;
}

/** Runs Leptos's loader again. @returns {void} */
function loadAgain() {
  /** @type {HTMLScriptElement | null} */
  const loader = document.querySelector("script[type=module]:not([src])");
  if (loader === null || !isWaiting()) return;
  const copy = document.createElement("script");
  Object.assign(copy, { type: "module", nonce: loader.nonce, text: loader.text });
  loader.replaceWith(copy);
}

addEventListener("unhandledrejection", (event) => {
  if (!isWaiting()) return;
  event.preventDefault();
  setTimeout(loadAgain, RETRY_MILLIS);
});

addEventListener("submit", () => {
  isSubmitting = true;
});

addEventListener("beforeunload", (event) => {
  const boxes = [...document.querySelectorAll("textarea")];
  const hasNewText = boxes.some((box) => box.value !== box.defaultValue);
  if (isWaiting() && hasNewText && !isSubmitting) event.preventDefault();
});
