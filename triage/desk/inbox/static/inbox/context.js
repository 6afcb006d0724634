// The panels under the open message. They are drawn afresh after each action, around any unsent text and choices.
import { callApi, fetchFragment } from "../core/api.js";
import { keepDrafts, markSent, restoreDrafts } from "./drafts.js";

const DWELL_MS = 300;

const context = document.getElementById("context");
const mayClaim = Boolean(document.getElementById("bulk"));
let messageId, dwell, loading;

const titleOf = (panel) => panel.querySelector("summary").firstChild.textContent.trim();

function clear() {
  keepDrafts(context);
  context.replaceChildren();
}

function draw(fragment) {
  const focused = document.activeElement;
  const opened = [...context.querySelectorAll("details[open]")].map(titleOf);
  clear();
  context.append(fragment);
  for (const panel of context.querySelectorAll("details")) panel.open ||= opened.includes(titleOf(panel));
  restoreDrafts(context);
  if (context.contains(focused)) focused.focus();
  htmx.process(context);
}

function load() {
  clearTimeout(dwell);
  if (mayClaim) callApi("POST", `/api/v1/messages/${messageId}/claim/`).catch(() => {}); // the panels name any holder
  const request = fetchFragment(`/messages/${messageId}/context/`)
    .catch((error) => Object.assign(document.createElement("p"), { className: "muted", textContent: error.message }))
    .then((fragment) => request === loading && draw(fragment));
  return (loading = request);
}

export function showContext(id) {
  clear();
  messageId = id;
  loading = null;
  // Only a message that someone stops to read is worth a request and a claim.
  clearTimeout(dwell);
  dwell = setTimeout(load, DWELL_MS);
}

// Gives nothing if this message cannot be answered, or another was opened meanwhile.
export async function replyBox() {
  const id = messageId;
  if (id) await (loading ?? load());
  return id === messageId ? context.querySelector("textarea[data-reply]") : null;
}

context.addEventListener("api:done", ({ target: form }) => {
  markSent(form);
  if (!form.querySelector("[data-field]")) load();
  document.body.dispatchEvent(new Event("recount"));
});
