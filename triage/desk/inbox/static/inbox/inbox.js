// Keys and buttons. A key presses the button that names it, so the two never disagree.
import { codingCommand, confirmCodes, findCode, isCoding } from "./coding.js";
import { hasDrafts, partOfContext, setMode } from "./context.js";
import { decide, outbox, undo } from "./decisions.js";
import { currentRow, list, loadMore, rows, step, tick } from "./list.js";
import "./live.js";
import { showPane } from "./panes.js";
import { pickCategory } from "./picker.js";
import { askToResolve } from "./writes.js";

const PAUSE_MS = 1500;

const help = document.getElementById("help");
let typedAhead = null; // the start of a text whose box has yet to arrive

const moveTo = (sign, fields, options) => ({ slug, name, isRestricted }) =>
  decide({ action: "move", target: slug, ...fields }, `${sign} ${name}`, { hides: isRestricted, ...options });

const commands = {
  move: () => pickCategory(moveTo("→", { category: list.dataset.category })),
  also: () => pickCategory(moveTo("+", {}, { stay: true })),
  restrict: () => pickCategory(moveTo("→", {}), { onlyRestricted: true }),
  resolve: () => startTyping(askToResolve()),
  "reopen-case": ({ done }) => decide({ outcome: "open" }, done, { url: "/api/v1/outcomes/" }),
  "reply-to-row": () => {
    const typed = document.querySelector("[data-reply]");
    const dialog = document.querySelector("#bulk [data-part=reply] dialog");
    tick(rows(), false);
    tick([currentRow()], true);
    dialog.querySelector("textarea").value = typed.value;
    typed.form.reset();
    dialog.showModal();
  },
  "confirm-codes": confirmCodes,
  "find-code": () => findCode(),
  undo,
  more: loadMore,
  help: () => help.showModal(),
  retry: () => outbox.send(),
  "tick-all": () => tick(rows().filter((row) => !row.dataset.decided), true),
  "tick-none": () => tick(rows(), false),
  back: () => history.back(),
  shelves: () => showPane("shelves"),
  message: () => showPane("message"),
  properties: () => showPane("properties"),
};

// In All, Enter must confirm the codes, and not press again what the mouse has pressed.
document.addEventListener("click", ({ target, detail }) => isCoding && detail && !target.closest("dialog") && target.closest("button, summary")?.blur(), true);

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-command], [data-action]");
  if (!button) return;
  const { command, action, done } = button.dataset;
  button.closest("details.menu")?.removeAttribute("open");
  if (command) commands[command](button.dataset);
  else decide({ action, category: list.dataset.category }, done, { stay: "stay" in button.dataset });
});

async function startTyping(arriving) {
  typedAhead = "";
  const box = await arriving;
  if (box && typedAhead !== null) {
    box.focus();
    box.value += typedAhead;
    if (typedAhead) box.dispatchEvent(new Event("input", { bubbles: true }));
  }
  // With no box, what follows is still meant as text. It decides nothing until Escape or a pause.
  if (box) typedAhead = null;
  else waitForPause();
}

let pause;
function waitForPause() {
  clearTimeout(pause);
  pause = setTimeout(() => ((typedAhead = null), (pause = null)), PAUSE_MS);
}

function write(mode) {
  showPane("message");
  setMode(mode);
  startTyping(partOfContext(`[data-mode=${mode}] textarea`));
}

function typeAhead(event) {
  if (pause) waitForPause();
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
  c: () => write("reply"),
  t: () => write("note"),
  "/": () => document.getElementById("search").focus(),
  "?": commands.help,
  "؟": commands.help,
};

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || (event.altKey && !isCoding) || document.querySelector("dialog[open]")) return;
  if (event.target.matches("input:not([type=checkbox]), textarea, select") && !event.target.closest("dialog:not([open])")) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  if (typedAhead !== null) return typeAhead(event); // its letters must not decide messages
  const coding = codingCommand(event);
  if (coding) {
    event.preventDefault();
    return event.repeat || coding();
  }
  // On an Arabic or other non-Latin layout, and with Alt on a Mac, a key counts by its place on the keyboard.
  const isOtherScript = (event.altKey || /^\p{L}/u.test(event.key)) && !/^[a-z]$/i.test(event.key) && event.code.startsWith("Key");
  const key = (isOtherScript ? event.code.replace("Key", "") : event.key).toLowerCase();
  const button = document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (!button && !keys[key]) return;
  event.preventDefault();
  if (!button) keys[key]();
  else if (!event.repeat) button.click(); // a key held down must not decide unread messages
});

// Only the inbox sends what waits, so leaving for another queue is safe and leaving it altogether is not.
addEventListener("beforeunload", (event) => {
  if (hasDrafts() || (!outbox.isEmpty && !document.activeElement.matches("main a[href^='?']"))) event.preventDefault();
});

help.querySelector("ul").prepend(
  ...[...document.querySelectorAll("[data-key]")].map((button) => {
    const line = document.createElement("li");
    line.append(...button.cloneNode(true).childNodes);
    return line;
  }),
);

// In All, letters find a category.
for (const key of isCoding ? document.querySelectorAll("kbd") : []) key.textContent = key.textContent.replace(/^[A-Z]$/, "Alt+$&");

// Choosing Reply or Note goes straight to its box, where letters are text and decide nothing.
document.querySelector(".modes")?.addEventListener("click", ({ target, detail }) => target.matches("label") && detail && setTimeout(write, 0, target.control.value));
document.querySelector(".shelves [aria-current]")?.scrollIntoView({ block: "nearest" });
