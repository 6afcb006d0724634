// The panels under the open message. They are drawn afresh after each action, around any unsent text.
import { callApi, fetchFragment } from "../core/api.js";

const DWELL_MS = 300;
const TEXT_FIELDS = "textarea, input:not([type])";

const context = document.getElementById("context");
const mayClaim = Boolean(document.getElementById("bulk"));
const drafts = new Map(); // forms taken off the page, by their URL, which names the message
const sent = new WeakSet();
let messageId, dwell, loading;

const titleOf = (panel) => panel.querySelector("summary").firstChild.textContent.trim();

function clear() {
  for (const field of context.querySelectorAll(TEXT_FIELDS)) {
    const { form } = field;
    if (sent.has(form) || (field.value === field.defaultValue && field !== document.activeElement)) continue;
    drafts.set(form.dataset.api, form);
    form.addEventListener("api:done", () => drafts.delete(form.dataset.api)); // it may be on its way
  }
  context.replaceChildren();
}

function draw(fragment) {
  const focused = document.activeElement;
  const opened = [...context.querySelectorAll("details[open]")].map(titleOf);
  clear();
  context.append(fragment);
  for (const panel of context.querySelectorAll("details")) panel.open ||= opened.includes(titleOf(panel));
  for (const form of context.querySelectorAll("form")) {
    const draft = drafts.get(form.dataset.api);
    if (!draft) continue;
    drafts.delete(form.dataset.api);
    form.replaceWith(draft);
    draft.closest("details")?.setAttribute("open", "");
  }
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
  sent.add(form);
  if (!form.querySelector("[data-field]")) load();
  document.body.dispatchEvent(new Event("recount"));
});
