// Lets keys answer a benchmark's items or check captions, and loses none while the next item is on its way.
//
// It is no island, because it must listen from the moment that the first item shows. The page comes
// with its next item, which is shown at once, and answers are sent in order behind it.

const FAILURE =
  "Your last answer may not have been stored, and no later one was. Load this page again to go on.";

/** The keys that were pressed while no item could take them. @type {string[]} */
const waitingKeys = [];

let isItemShown = false;
let hasSendingFailed = false;
let isRefusalShown = false;
let unconfirmed = 0;

/** @type {Promise<void>} */
let lastSending = Promise.resolve();

/** @param {ParentNode} page @returns {HTMLFormElement | null} */
function answerForm(page) {
  return page.querySelector("form.answering");
}

/**
 * Returns the key as it is labelled on a Latin keyboard, as `latin_key` does for the review console.
 * @param {KeyboardEvent} event
 * @returns {string}
 */
function latinKey({ key, code }) {
  const isAscii = [...key].every((character) => character <= "~");
  const place = /^Digit(.)$/.exec(code) ?? (isAscii ? null : /^Key(.)$/.exec(code));
  return (place?.[1] ?? key).toUpperCase();
}

/** @returns {HTMLTextAreaElement | null} */
function textBox() {
  return document.querySelector("form.answering textarea");
}

/** @returns {boolean} */
function isEditing() {
  const box = textBox();
  return box !== null && (box === document.activeElement || box.value !== box.defaultValue);
}

/** @returns {void} */
function pressWaitingKeys() {
  while (isItemShown && waitingKeys.length > 0) {
    // Keys that follow the one that begins an edit are its text, and no verdicts.
    if (textBox() === document.activeElement) {
      waitingKeys.length = 0;
      return;
    }
    const button = document.querySelector(`button[aria-keyshortcuts="${waitingKeys.shift()}"]`);
    if (button instanceof HTMLElement) button.click();
  }
}

/**
 * Moves the focus to the new question if it was in the old one, so that a screen reader reads it.
 * @param {() => void} replaceItem
 * @returns {void}
 */
function keepingFocus(replaceItem) {
  const hadFocus = answerForm(document)?.contains(document.activeElement);
  replaceItem();
  const question = answerForm(document)?.querySelector("h2");
  if (!hadFocus || !question) return;
  question.tabIndex = -1;
  question.focus();
}

/**
 * Posts one press, and shows the page that follows unless more is on its way.
 * @param {URLSearchParams} fields
 * @returns {Promise<void>}
 */
async function send(fields) {
  if (hasSendingFailed) return;
  const answer = await fetch(location.href, { method: "POST", body: fields });
  const form = answerForm(new DOMParser().parseFromString(await answer.text(), "text/html"));
  if (form === null) throw new Error("the answer was refused");
  unconfirmed -= 1;
  if (answer.ok && (unconfirmed > 0 || isRefusalShown || (isItemShown && isEditing()))) return;
  // A refused form comes back with its reason and its text, and stays until it is answered.
  isRefusalShown = !answer.ok;
  if (isRefusalShown) waitingKeys.length = 0;
  keepingFocus(() => answerForm(document)?.replaceWith(document.importNode(form, true)));
  isItemShown = true;
  pressWaitingKeys();
}

/** @returns {void} */
function showFailure() {
  hasSendingFailed = true;
  isItemShown = false;
  const notice = document.createElement("p");
  Object.assign(notice, { className: "notice bad", role: "alert", textContent: FAILURE });
  answerForm(document)?.replaceWith(notice);
}

addEventListener("keydown", (event) => {
  const box = textBox();
  if (box !== null && event.target === box) {
    if (event.key === "Escape" && !event.isComposing) box.blur();
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    const save = document.querySelector('button[aria-keyshortcuts="Control+Enter"]');
    if (save instanceof HTMLElement) save.click();
    return;
  }
  // A held key would answer what nobody has seen, and one with a modifier is the browser's.
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = latinKey(event);
  if (!/^[A-Z0-9]$/.test(key)) return;
  if (box !== null) event.preventDefault();
  waitingKeys.push(key);
  pressWaitingKeys();
});

// The second click of a double click would land on the next item, which nobody has seen.
addEventListener("click", (event) => {
  if (!(event.target instanceof Element)) return;
  if (event.detail > 1 && event.target.closest(".answering")) event.preventDefault();
  if (event.target.closest("[data-edits]")) textBox()?.focus();
});

addEventListener("submit", (event) => {
  const form = answerForm(document);
  if (form === null || event.target !== form) return;
  event.preventDefault();
  if (!isItemShown) return;
  isRefusalShown = false;
  const fields = new URLSearchParams();
  for (const [name, value] of new FormData(form, event.submitter)) fields.append(name, `${value}`);

  const next = fields.has("undo") ? undefined : form.dataset.next;
  delete form.dataset.next;
  isItemShown = next !== undefined;
  form.ariaBusy = `${!isItemShown}`;
  if (next !== undefined) {
    keepingFocus(() => {
      form.innerHTML = next;
    });
  }
  unconfirmed += 1;
  lastSending = lastSending.then(() => send(fields)).catch(showFailure);
});

addEventListener("beforeunload", (event) => {
  if (unconfirmed > 0 && !hasSendingFailed) event.preventDefault();
});

addEventListener("DOMContentLoaded", () => {
  isItemShown = true;
  pressWaitingKeys();
});

// The style sheet shows the keys only where they work.
document.documentElement.setAttribute("data-has-keys", "");
