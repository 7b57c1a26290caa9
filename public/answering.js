// Lets keys answer a benchmark's items, and loses none while the next item is on its way.
//
// It is no island, because it must listen from the moment that the first item shows. The page comes
// with its next item, which is shown at once, and answers are sent in order behind it.

const FAILURE =
  "Your last answer may not have been stored, and no later one was. Load this page again to go on.";

/** The keys that were pressed while no item could take them. @type {string[]} */
const waitingKeys = [];

let isItemShown = false;
let hasSendingFailed = false;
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

/** @returns {void} */
function pressWaitingKeys() {
  while (isItemShown && waitingKeys.length > 0) {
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
  if (!answer.ok || form === null) throw new Error("the answer was refused");
  unconfirmed -= 1;
  if (unconfirmed > 0) return;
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
  // A held key would answer what nobody has seen, and one with a modifier is the browser's.
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = latinKey(event);
  if (!/^[A-Z0-9]$/.test(key)) return;
  waitingKeys.push(key);
  pressWaitingKeys();
});

// The second click of a double click would land on the next item, which nobody has seen.
addEventListener("click", (event) => {
  if (event.detail > 1 && event.target instanceof Element && event.target.closest(".answering")) {
    event.preventDefault();
  }
});

addEventListener("submit", (event) => {
  const form = answerForm(document);
  if (form === null || event.target !== form) return;
  event.preventDefault();
  if (!isItemShown) return;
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
