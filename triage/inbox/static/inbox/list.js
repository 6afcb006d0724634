// The list of messages and the one that is open. Rows are only ever added at the end.
import { callApi } from "../core/api.js";

const LOOK_AHEAD_ROWS = 40;
const DWELL_MS = 300;

export const list = document.getElementById("rows");
const summary = document.getElementById("summary");
const context = document.getElementById("context");
const bulk = document.getElementById("bulk");
const endNote = document.getElementById("end");
const shownIds = new Set();
let current, dwell, isLoading;

export const rows = () => [...list.querySelectorAll("li[data-ids]")];
export const currentRow = () => current;
// The open row has just been decided, and no other could take its place.
export const isAtEnd = () => !endNote.hidden;
export const tickedRows = () => rows().filter((row) => row.querySelector("input").checked);
export const idsOf = (row) => row.dataset.ids.split(",").map(Number);

export function open(row) {
  if (!row) return;
  current?.removeAttribute("aria-current");
  current = row;
  endNote.hidden = true;
  row.ariaCurrent = "true";
  row.scrollIntoView({ block: "nearest" });
  summary.replaceChildren(row.querySelector(".sms").cloneNode(true), row.querySelector("template").content.cloneNode(true));
  summary.parentElement.scrollTop = 0;
  context.replaceChildren();
  // Only a message that someone stops to read is worth a request and a claim.
  clearTimeout(dwell);
  dwell = setTimeout(() => loadContext(row), DWELL_MS);
  if (rows().length - rows().indexOf(row) < LOOK_AHEAD_ROWS) loadMore();
}

export function step(by) {
  open(rows()[rows().indexOf(current) + by]);
}

export function openNextUndecided() {
  const next = rows().slice(rows().indexOf(current) + 1).find((row) => !row.dataset.decided);
  if (next) return open(next);
  endNote.hidden = false;
  endNote.textContent = list.querySelector("li[data-cursor]") ? endNote.dataset.loading : endNote.dataset.end;
  loadMore();
}

async function fetchFragment(url) {
  const response = await fetch(url, { headers: { "HX-Request": "true" }, redirect: "error" });
  if (!response.ok) throw Object.assign(new Error((await response.json()).detail), { status: response.status });
  const holder = document.createElement("template");
  holder.innerHTML = await response.text();
  return holder.content;
}

async function loadContext(row) {
  const [id] = idsOf(row);
  if (bulk) callApi("POST", `/api/v1/messages/${id}/claim/`).catch(() => {}); // the context names any holder
  const wasOpen = [...context.querySelectorAll("details")].map((panel) => panel.open);
  const fragment = await fetchFragment(`/messages/${id}/context/`).catch((error) => {
    const text = error.status ? error.message : document.body.dataset.offline;
    return Object.assign(document.createElement("p"), { className: "muted", textContent: text });
  });
  if (row !== current) return;
  context.replaceChildren(fragment);
  context.querySelectorAll("details").forEach((panel, index) => (panel.open ||= wasOpen[index]));
  htmx.process(context);
}

export async function loadMore() {
  const marker = list.querySelector("li[data-cursor]");
  if (!marker || isLoading) return;
  isLoading = true;
  try {
    const fragment = await fetchFragment(`${list.dataset.more}&cursor=${marker.dataset.cursor}`);
    marker.replaceWith(...admit([...fragment.children]));
    markFold();
    if (isAtEnd()) openNextUndecided();
  } catch (error) {
    // The order changed while we were away: read again from the top, skipping what is shown.
    if (error.status === 409) marker.dataset.cursor = "";
  } finally {
    isLoading = false;
  }
}

function admit(candidates) {
  return candidates.filter((row) => {
    if (!row.dataset.ids) return true;
    if (shownIds.has(idsOf(row)[0])) return false;
    idsOf(row).forEach((id) => shownIds.add(id));
    return true;
  });
}

function markFold() {
  const first = list.querySelector("li[data-below]");
  if (first) first.dataset.fold = list.dataset.fold;
}

export function tick(chosen, isTicked) {
  for (const row of chosen) row.querySelector("input").checked = isTicked;
  if (!bulk) return;
  const ids = tickedRows().flatMap(idsOf);
  bulk.hidden = !ids.length;
  document.getElementById("ticked").textContent = ids.length;
  for (const form of bulk.querySelectorAll("form")) {
    form.querySelectorAll("input[name=messages]").forEach((field) => field.remove());
    form.append(...ids.map((value) => Object.assign(document.createElement("input"), { type: "hidden", name: "messages", value })));
  }
}

list.addEventListener("click", ({ target }) => {
  if (target.matches("input")) tick([], false);
  else if (target.closest("li[data-ids]") !== current || isAtEnd()) open(target.closest("li[data-ids]"));
});

context.addEventListener("api:done", ({ target }) => {
  if (!target.querySelector("[data-field]")) loadContext(current);
  document.body.dispatchEvent(new Event("recount"));
});

admit(rows());
markFold();
open(rows()[0]);
if (location.hash === "#tick-all") tick(rows(), true);
