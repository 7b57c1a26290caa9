// What staff pages gain from a script: Copy buttons, keys that press a control, and ticking all boxes.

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
  } else if (target instanceof HTMLInputElement && target.dataset.ticks) {
    for (const box of document.getElementsByName(target.dataset.ticks)) {
      if (box instanceof HTMLInputElement) box.checked = target.checked;
    }
  }
});

addEventListener("keydown", (event) => {
  const isTyping = event.target instanceof Element && event.target.matches("input, select, textarea");
  if (isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  // On a keyboard with other letters than Latin ones, the key's place decides.
  const key = /^[ -~]+$/.test(event.key) ? event.key : event.code.replace("Key", "");
  for (const control of document.querySelectorAll("[data-key]")) {
    if (control instanceof HTMLElement && control.dataset.key?.toLowerCase() === key.toLowerCase()) {
      control.click();
    }
  }
});
