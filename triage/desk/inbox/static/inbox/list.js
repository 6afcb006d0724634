// The list of messages and the one that is open. Rows are only ever added at the end, so none moves.
import { fetchFragment } from "../core/api.js";
import { context, showContext } from "./context.js";
import { showPane } from "./panes.js";

const LOOK_AHEAD_ROWS = 40;
const LOOK_AHEAD_SCREENS = 2;
const GLANCE_MS = 1000; // Nobody has read a message in this time.

export const list = document.getElementById("rows");
const summary = document.getElementById("summary");
const bulk = document.getElementById("bulk");
const endNote = document.getElementById("end");
const shownIds = new Set();
let current, isLoading;
let offeredAt = 0; // when the list chose the open row, unless the user has acted since

export const rows = () => [...list.querySelectorAll("li[data-ids]")];
export const currentRow = () => current;
// The open row has just been decided, and no other could take its place.
export const isAtEnd = () => !endNote.hidden;
export const tickedRows = () => rows().filter((row) => row.querySelector("input").checked);
export const idsOf = (row) => row.dataset.ids.split(",").map(Number);

export const factsOf = (row) => row.querySelector(".live").dataset;
export const versionOf = (row) => Number(factsOf(row).version);
export const rowOf = (id) => rows().find((row) => idsOf(row).includes(id));

// A row shows this tab's decision until something follows it, or else what the server says took it out of this list.
export function label(row, own = row.own) {
  if (own !== row.own) row.savedVersion = null;
  row.own = own;
  const { left } = factsOf(row);
  row.querySelector(".decided").textContent = own?.text ?? left ?? "";
  row.dataset.decided = own?.isDecided || left ? "true" : "";
}

export function open(row) {
  if (!row) return;
  const hasMoved = current && row !== current;
  current?.removeAttribute("aria-current");
  current = row;
  endNote.hidden = true;
  row.ariaCurrent = "true";
  row.scrollIntoView({ block: "nearest" });
  summary.replaceChildren(row.querySelector(".sms").cloneNode(true), row.querySelector("template").content.cloneNode(true));
  summary.parentElement.scrollTop = 0;
  context.toggleAttribute("data-repeats", "repeats" in row.dataset);
  showContext("gone" in row.dataset ? null : idsOf(row)[0]);
  list.dispatchEvent(new Event("opened"));
  if (hasMoved) lookAhead();
}

// Many lists get only a glance, so more rows are fetched once the user moves in this one.
function lookAhead() {
  if (rows().length - rows().indexOf(current) < LOOK_AHEAD_ROWS) loadMore();
}

// In a queue, each message needs only one reader.
const isFree = (row) => !("skipsClaimed" in list.dataset && "claimed" in factsOf(row));
const undecidedBelow = () => rows().slice(rows().indexOf(current) + 1).filter((row) => !row.dataset.decided);

function offer(candidates) {
  open(candidates.find(isFree) ?? candidates[0]);
  offeredAt = Date.now();
}

// A colleague may have opened the row since the last check for changes.
function giveWay() {
  factsOf(current).claimed = "";
  const free = undecidedBelow().filter(isFree);
  if (Date.now() - offeredAt < GLANCE_MS && !isFree(current) && free.length) offer(free);
}

export function step(by) {
  open(rows()[rows().indexOf(current) + by]);
}

export function openNextUndecided() {
  const undecided = undecidedBelow();
  if (undecided.length) return offer(undecided);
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
    list.dispatchEvent(new Event("rows"));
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
  list.querySelector("li[data-below]:not([data-read])")?.setAttribute("data-fold", list.dataset.fold);
  list.querySelector("li[data-read]")?.setAttribute("data-fold", list.dataset.read);
}

export function tick(chosen, isTicked) {
  for (const row of chosen) row.querySelector("input").checked = isTicked;
  if (!bulk) return;
  const ids = tickedRows().flatMap(idsOf);
  bulk.hidden = !ids.length;
  document.getElementById("ticked").textContent = ids.length;
  for (const preview of bulk.querySelectorAll("[data-done=preview]")) preview.hidden = true; // It was for other messages.
}

list.addEventListener("click", ({ target }) => {
  const row = target.closest("li[data-ids]");
  if (target.matches("input")) return tick([], false);
  if (row !== current || isAtEnd()) open(row);
  if (row) showPane("message");
});

admit(rows());
markFold();
offer(rows());
context.addEventListener("taken", giveWay);
for (const act of ["keydown", "pointerdown"]) addEventListener(act, () => (offeredAt = 0), true);
list.parentElement.addEventListener("scroll", ({ target: frame }) => {
  if (frame.scrollHeight - frame.scrollTop < (1 + LOOK_AHEAD_SCREENS) * frame.clientHeight) loadMore();
});
if (location.hash === "#tick-all") tick(rows(), true);
else if (new URLSearchParams(location.search).has("ids") && rows().length === 1) showPane("message");
