// The open message's conversation and properties. Unsent text stays with its message.
import { callApi, fetchFragment } from "../core/api.js";
import { isMessageShown } from "./panes.js";
import { isInUse, reconcile } from "./parts.js";

const DWELL_MS = 300;

export const context = document.getElementById("context");
const slots = [...context.querySelectorAll("[data-slot]")];
const reading = context.querySelector(".reading");
const more = context.querySelector(".more");
const mayDecide = Boolean(document.getElementById("bulk"));
const drafts = new Map(); // by message id: the parts that were in use
let messageId, claimedId, dwell, loading;

// Of what is on the screen: the version for writes, the stamp of the conversation, and how old they are.
export const shown = { id: null, version: null, thread: null, askedAt: 0 };

export function setMode(mode) {
  const choice = context.querySelector(`[name=mode][value=${mode}]`);
  if (choice) choice.checked = true;
}

function draw(fragment) {
  const saved = drafts.get(messageId) ?? [];
  const isFirst = shown.id !== messageId;
  const wasAtEnd = reading.scrollHeight - reading.scrollTop - reading.clientHeight < 40;
  const { version, thread, unread } = fragment.querySelector("[data-version]").dataset;
  drafts.delete(messageId);
  Object.assign(shown, { id: messageId, version: Number(version), thread });
  for (const slot of slots) {
    const fresh = fragment.querySelector(`[data-slot=${slot.dataset.slot}]`);
    if (fresh) reconcile(slot, fresh, saved.filter((part) => part.slotName === slot.dataset.slot));
  }
  if (saved.some((part) => part.dataset.mode === "note")) setMode("note");
  // A case opens at its news, and a message that is still to be decided at itself.
  if (isFirst ? unread : wasAtEnd) reading.scrollTop = reading.scrollHeight;
  else if (isFirst) for (const id of ["codes", "summary"]) document.getElementById(id)?.scrollIntoView({ block: "nearest" });
  if (unread && !document.hidden) callApi("POST", `/api/v1/cases/${messageId}/read/`, { last: Number(unread) }).catch(() => {});
}

function showFailure(error) {
  const slot = context.querySelector(`[data-slot=${shown.id === messageId ? "more" : "notices"}]`);
  if (slot.children.length) return; // What is drawn stays, until the next try.
  slot.append(Object.assign(document.createElement("p"), { className: "muted", textContent: error.message }));
}

// If a colleague has it, the panel names them.
function claim(id) {
  claimedId = id;
  callApi("POST", `/api/v1/messages/${id}/claim/`).catch(({ status }) => status === 409 && id === messageId && context.dispatchEvent(new Event("taken")));
}

export function loadContext() {
  clearTimeout(dwell);
  if (!messageId || !isMessageShown()) return null;
  shown.askedAt = Date.now();
  if (mayDecide && !loading) claim(messageId);
  const needsMore = more.open || drafts.has(messageId);
  const request = fetchFragment(`/messages/${messageId}/context/${needsMore ? "" : "?brief"}`).then(
    (fragment) => request === loading && draw(fragment),
    (error) => request === loading && showFailure(error),
  );
  return (loading = request);
}

// Without an id, it only clears.
export function showContext(id) {
  context.querySelector("dialog[open]")?.close();
  const inUse = slots.flatMap((slot) => [...slot.children].filter(isInUse).map((part) => Object.assign(part, { slotName: slot.dataset.slot })));
  if (inUse.length) drafts.set(messageId, inUse);
  for (const slot of slots) slot.replaceChildren();
  setMode("reply");
  messageId = id;
  loading = shown.id = null;
  shown.askedAt = Date.now();
  // Only a message that someone stops to read is worth a request and a claim.
  clearTimeout(dwell);
  dwell = setTimeout(loadContext, DWELL_MS);
}

// Gives nothing if this message has no such thing, or another was opened meanwhile.
export async function partOfContext(selector) {
  const id = messageId;
  for (let waited; shown.id !== id && id === messageId && waited !== loading; ) await (waited = loading ?? loadContext());
  return id === messageId ? context.querySelector(selector) : null;
}

export const hasDrafts = () =>
  [...[...drafts.values()].flat(), context].some((part) => [...part.querySelectorAll("textarea")].some((box) => box.value !== box.defaultValue));

more.addEventListener("toggle", () => more.open && loadContext());
addEventListener("pagehide", () => claimedId && callApi("DELETE", `/api/v1/messages/${claimedId}/claim/`, undefined, { keepalive: true }).catch(() => {}));
document.addEventListener("pane", () => loading || loadContext());
