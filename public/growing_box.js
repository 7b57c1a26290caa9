// Makes each box of a worker's task as tall as its text.

/**
 * @param {HTMLTextAreaElement} box
 * @returns {void}
 */
function fit(box) {
  // It never shrinks, which would move the page under someone who deletes a line.
  const hidden = box.scrollHeight - box.clientHeight;
  if (hidden > 0) box.style.height = `${box.offsetHeight + hidden}px`;
}

for (const box of document.querySelectorAll("textarea")) {
  fit(box);
  // A draft that is recovered, or that comes from another tab, is put in without an input event.
  for (const name of ["input", "focus"]) box.addEventListener(name, () => fit(box));
}
