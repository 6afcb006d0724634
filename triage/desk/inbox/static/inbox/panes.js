// A narrow screen shows one pane at a time, and the browser's Back button goes to the one before.
const inbox = document.querySelector(".inbox");
const isShown = (selector) => document.querySelector(selector).offsetParent !== null;

export const isMessageShown = () => isShown(".detail") || isShown(".properties");

function apply(pane) {
  inbox.dataset.pane = pane;
  document.dispatchEvent(new Event("pane"));
}

export function showPane(pane) {
  if (isShown({ shelves: ".shelves", message: ".detail", properties: ".properties" }[pane])) return;
  history.pushState(pane, "");
  apply(pane);
}

// A pane that comes into sight must be filled. A dialog in one that goes out of sight would still block the page.
addEventListener("resize", () => {
  apply(inbox.dataset.pane);
  const dialog = document.querySelector(":is(.detail, .properties) dialog[open]");
  if (dialog) showPane(dialog.closest(".properties") ? "properties" : "message");
});
addEventListener("popstate", ({ state }) => apply(state ?? "list"));
apply(history.state ?? "list");
