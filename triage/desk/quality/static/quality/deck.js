// Shows one card of a deck at a time. Each card is a form; its data-undo is the URL that takes its answer back.
import { callApi } from "../core/api.js";

const cards = [...document.querySelector(".deck").children];
const undoButton = document.querySelector("[data-undo-last]");
const undoError = document.querySelector("[data-undo-error]");
const undoUrls = []; // one for each card that is behind us; null if it was passed over
const current = () => cards[undoUrls.length];

function show() {
  for (const card of cards) card.hidden = card !== current();
  undoButton.disabled = !undoUrls.length;
  undoError.hidden = true;
  current().querySelector(".question, a")?.focus();
}

function advance(undoUrl) {
  undoUrls.push(undoUrl);
  show();
}

document.addEventListener("api:done", ({ target, detail }) => {
  if (target === current()) advance(target.dataset.undo.replace("KEY", detail.key));
});

document.addEventListener("click", ({ target }) => target.closest("[data-pass]") && advance(null));

undoButton.addEventListener("click", async () => {
  undoButton.disabled = current().inert = true;
  const card = current();
  try {
    if (undoUrls.at(-1)) await callApi("DELETE", undoUrls.at(-1));
    undoUrls.pop();
    show();
  } catch (error) {
    Object.assign(undoError, { textContent: error.message, hidden: false });
    undoButton.disabled = false;
  } finally {
    card.inert = false;
  }
});

// In a long list, typing hides the categories that do not fit. Those that are ticked stay in view.
function find(text) {
  const fits = (label) => label.querySelector("bdi").textContent.toLowerCase().includes(text.toLowerCase());
  const labels = [...current().querySelectorAll(".choices label")];
  for (const label of labels) label.hidden = !fits(label) && !label.control.checked;
  return labels.find((label) => fits(label) && !label.control.checked);
}

function leaveSearch(event) {
  event.preventDefault();
  if (event.key === "Enter" && event.target.value) find(event.target.value)?.click();
  find((event.target.value = ""));
  current().querySelector(".question").focus();
}

document.addEventListener("input", ({ target }) => target.matches("[data-find]") && find(target.value));

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  if (event.target.matches("[data-find]")) return ["Enter", "Escape"].includes(event.key) && leaveSearch(event);
  if (event.key === "Enter" && event.target.closest("a, button, summary")) return;
  if (current().inert || current().ariaBusy === "true") return;
  // Digits and other scripts go by the key's place, so that any keyboard layout works.
  const key = /^[a-z/]/i.test(event.key) ? event.key : event.code.replace(/^(Key|Digit|Numpad)/, "");
  const control = [undoButton, ...current().querySelectorAll("[data-key]")]
    .find((each) => key && each.dataset.key === key.toLowerCase());
  if (!control) return;
  event.preventDefault();
  control.matches("[data-find]") ? control.focus() : control.click();
});

show();
