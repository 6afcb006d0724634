// The list of messages and the one that is open. Rows are only ever added at the end.
import { fetchFragment } from "../core/api.js";
import { showContext } from "./context.js";

const LOOK_AHEAD_ROWS = 40;

export const list = document.getElementById("rows");
const summary = document.getElementById("summary");
const bulk = document.getElementById("bulk");
const endNote = document.getElementById("end");
const shownIds = new Set();
let current, isLoading;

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
  showContext(idsOf(row)[0]);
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

export async function loadMore() {
  const marker = list.querySelector("li[data-cursor]");
  if (!marker || isLoading) return;
  isLoading = true;
  try {
    const fragment = await fetchFragment(`${list.dataset.more}&cursor=${marker.dataset.cursor}`);
    marker.replaceWith(...admit([...fragment.children]));
    markFold();
  } catch (error) {
    endNote.textContent = error.message;
    if (error.status !== 409 || !marker.dataset.cursor) return;
    // The order changed while we were away: read again from the top, skipping what is shown.
    marker.dataset.cursor = "";
  } finally {
    isLoading = false;
  }
  if (isAtEnd()) openNextUndecided();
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
    form.dispatchEvent(new Event("input", { bubbles: true })); // a cost shown for other messages must go
  }
}

list.addEventListener("click", ({ target }) => {
  if (target.matches("input")) tick([], false);
  else if (target.closest("li[data-ids]") !== current || isAtEnd()) open(target.closest("li[data-ids]"));
});

admit(rows());
markFold();
open(rows()[0]);
if (location.hash === "#tick-all") tick(rows(), true);
