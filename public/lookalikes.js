// Enlarges a lookalike in the task's dialog, and loads one again that has failed.

const RETRY_MILLIS = 4000;
const PHOTOS = ".lookalike img, .to-choose img";

/**
 * @param {HTMLImageElement} photo
 * @returns {void}
 */
function enlarge(photo) {
  const dialog = document.querySelector("dialog");
  dialog?.querySelector("div")?.replaceChildren(photo.cloneNode());
  dialog?.showModal();
}

addEventListener("click", (event) => {
  const link =
    event.target instanceof Element ? event.target.closest(".lookalike, .enlarge") : null;
  const photo = link?.closest("figure, .option")?.querySelector("img");
  if (!photo) return;
  event.preventDefault();
  enlarge(photo);
});

setInterval(() => {
  for (const photo of document.querySelectorAll(PHOTOS)) {
    const isBroken =
      photo instanceof HTMLImageElement && photo.complete && photo.naturalWidth === 0;
    if (isBroken) photo.setAttribute("src", photo.src);
  }
}, RETRY_MILLIS);

export {};
