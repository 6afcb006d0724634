// Keys and buttons. A key presses the button that names it, so the two never disagree.
import { replyBox } from "./context.js";
import { decide, outbox, undo } from "./decisions.js";
import { currentRow, list, loadMore, rows, step, tick } from "./list.js";

const picker = document.getElementById("picker");
const pickerSearch = picker.querySelector("input");
const choices = [...picker.querySelectorAll(".choices button")];
const help = document.getElementById("help");
let onPick;
let typedAhead = null; // the start of a reply whose box has yet to arrive

function pickCategory(then) {
  onPick = then;
  pickerSearch.value = "";
  choices.forEach((choice) => (choice.hidden = false));
  picker.showModal();
}

pickerSearch.addEventListener("input", () => {
  const typed = pickerSearch.value.trim().toLowerCase();
  for (const choice of choices) choice.hidden = !` ${choice.textContent.toLowerCase()}`.includes(` ${typed}`);
});
pickerSearch.addEventListener("keydown", (event) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  choices.find((choice) => !choice.hidden)?.click();
});
picker.addEventListener("submit", ({ submitter }) => {
  submitter.focus(); // so that the next key is not taken for typing in the search field
  if (submitter.value) onPick(submitter.value, submitter.textContent);
});

const commands = {
  move: () => pickCategory((target, name) => decide({ action: "move", category: list.dataset.category, target }, `→ ${name}`)),
  also: () => pickCategory((target, name) => decide({ action: "move", target }, `+ ${name}`, { stay: true })),
  undo,
  more: loadMore,
  help: () => help.showModal(),
  retry: () => outbox.send(),
  "tick-all": () => tick(rows(), true),
  "tick-none": () => tick(rows(), false),
};

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-command], [data-action]");
  if (!button) return;
  const { command, action, target, done } = button.dataset;
  button.closest("details")?.removeAttribute("open");
  if (command) commands[command]();
  else decide({ action, target, category: target ? "" : list.dataset.category }, done, { stay: "stay" in button.dataset });
});

async function startReply() {
  typedAhead = "";
  const box = await replyBox();
  if (box && typedAhead !== null) {
    box.closest("details").open = true;
    box.value += typedAhead;
    box.focus();
    box.dispatchEvent(new Event("input", { bubbles: true }));
  }
  typedAhead = null;
}

function typeAhead(event) {
  if (event.key === "Escape") typedAhead = null;
  else if (event.key === "Backspace") typedAhead = typedAhead.slice(0, -1);
  else if (event.key.length === 1) typedAhead += event.key;
  else return;
  event.preventDefault();
}

const keys = {
  j: () => step(1),
  k: () => step(-1),
  arrowdown: () => step(1),
  arrowup: () => step(-1),
  x: () => currentRow() && tick([currentRow()], !currentRow().querySelector("input").checked),
  c: startReply,
  "/": () => document.getElementById("search").focus(),
  "?": commands.help,
  "؟": commands.help,
};

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  if (event.target.matches("input:not([type=checkbox]), textarea, select") && !event.target.closest("dialog")) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  if (typedAhead !== null) return typeAhead(event); // its letters must not decide messages
  // On an Arabic or other non-Latin layout, a key counts by its place on the keyboard.
  const isOtherScript = /^\p{L}/u.test(event.key) && !/^[a-z]/i.test(event.key);
  const key = (isOtherScript ? event.code.replace("Key", "") : event.key).toLowerCase();
  const button = document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (!button && !keys[key]) return;
  event.preventDefault();
  if (!button) keys[key]();
  else if (!event.repeat) button.click(); // a key held down must not decide unread messages
});

// Only the inbox sends what waits, so leaving for another queue is safe and leaving it altogether is not.
addEventListener("beforeunload", (event) => {
  if (!outbox.isEmpty && !document.activeElement.matches("main a[href^='?']")) event.preventDefault();
});

help.querySelector("ul").prepend(
  ...[...document.querySelectorAll("[data-key]")].map((button) => {
    const line = document.createElement("li");
    line.append(...button.cloneNode(true).childNodes);
    return line;
  }),
);

// On a phone only the strip of queues says where one is, and the counts widen it when they arrive.
const showQueue = () => document.querySelector(".shelves [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
showQueue();
document.getElementById("shelves").addEventListener("htmx:afterSettle", showQueue, { once: true });
