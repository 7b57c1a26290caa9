// Keeps the box that a worker types in clear of the bottom bar and of a phone's keyboard.

/** Below this height, `style/worker.css` fixes nothing to the screen. */
const LOW_REMS = 41;

/** @type {EventTarget | null} */
let lastFocused = null;

/** @returns {void} */
function revealBox() {
  const box = document.activeElement;
  if (box?.matches(".task textarea")) box.scrollIntoView({ block: "nearest" });
}

addEventListener("focusin", ({ target }) => {
  // Coming back from another tab also gives the focus, and must not scroll.
  if (target !== lastFocused) revealBox();
  lastFocused = target;
});

// Safari never shrinks a page for its keyboard, so no media query can tell that one is open.
window.visualViewport?.addEventListener("resize", function () {
  const root = document.documentElement;
  const rem = Number.parseFloat(getComputedStyle(root).fontSize);
  const heightUnzoomed = this.height * this.scale;
  const isCovered = heightUnzoomed < Math.min(LOW_REMS * rem, root.clientHeight - 1);
  root.toggleAttribute("data-under-keyboard", isCovered);
});

// The bar grows with a warning or a long translation.
for (const bar of document.querySelectorAll(".task-bar")) {
  new ResizeObserver(() => {
    document.documentElement.style.setProperty("--bar-height", `${bar.clientHeight}px`);
  }).observe(bar);
}
