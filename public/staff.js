// What staff pages gain from a script: Copy buttons, keys that press a control, ticking all boxes,
// and a question before something is lost.

document.documentElement.toggleAttribute("data-has-script", true);

/**
 * Copies the text before a button. The newer clipboard is missing at a lab network's plain address.
 * @param {HTMLElement} button
 * @returns {void}
 */
function copy(button) {
  const text = button.previousElementSibling;
  if (!text) return;
  getSelection()?.selectAllChildren(text);
  if (!document.execCommand("copy")) return;
  getSelection()?.removeAllRanges();
  button.textContent = "Copied";
  setTimeout(() => {
    button.textContent = "Copy";
  }, 2000);
}

addEventListener("click", (event) => {
  const { target } = event;
  if (!(target instanceof HTMLElement)) return;
  if (target.matches("[data-copy]")) {
    copy(target);
    // A part of the page that has the focus is not kept up to date.
    if (event.detail > 0) target.blur();
  } else if (target.dataset.confirm) {
    if (!confirm(target.dataset.confirm)) event.preventDefault();
  } else if (target instanceof HTMLInputElement && target.dataset.ticks) {
    for (const box of document.getElementsByName(target.dataset.ticks)) {
      if (box instanceof HTMLInputElement) box.checked = target.checked;
    }
  }
});

addEventListener("keydown", (event) => {
  const isTyping =
    event.target instanceof Element && event.target.matches("input, select, textarea");
  if (isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  // On a keyboard with other letters than Latin ones, the key's place decides.
  const key = /^[ -~]+$/.test(event.key) ? event.key : event.code.replace("Key", "");
  for (const control of document.querySelectorAll("[data-key]")) {
    if (
      control instanceof HTMLElement &&
      control.dataset.key?.toLowerCase() === key.toLowerCase()
    ) {
      control.click();
    }
  }
});

/** @type {HTMLFormElement | undefined} */
let sentForm;
addEventListener("submit", ({ target }) => {
  if (target instanceof HTMLFormElement) sentForm = target;
});
addEventListener("input", () => {
  sentForm = undefined;
});

addEventListener("beforeunload", (event) => {
  for (const field of document.querySelectorAll("[method=post] :is(textarea, [type=text])")) {
    if (!(field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement)) continue;
    // A browser fills in a name to sign in with, which nobody would miss.
    const isTyped = field.value !== field.defaultValue && field.autocomplete !== "username";
    if (isTyped && field.form !== sentForm) event.preventDefault();
  }
});
