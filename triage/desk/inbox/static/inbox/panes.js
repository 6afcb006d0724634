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

addEventListener("popstate", ({ state }) => apply(state ?? "list"));
apply(history.state ?? "list");
