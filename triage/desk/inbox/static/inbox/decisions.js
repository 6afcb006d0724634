// A decision shows at once and is saved behind the analyst's back.
import { fetchFragment } from "../core/api.js";
import { shown } from "./context.js";
import { currentRow, factsOf, idsOf, isAtEnd, label, list, open, openNextUndecided, rowOf, tick, tickedRows, versionOf } from "./list.js";
import { Outbox } from "./outbox.js";

const DECISIONS = "/api/v1/decisions/";
const MOST_AT_ONCE = 1000;
const HARMFUL = ["spam", "dismiss", "no"];
const SLIP_MS = 15000;
const PARKED = `conflicts-${list.dataset.user}`;
const history = []; // for each action: its keys, and its rows with the labels that they had
const unsaved = document.getElementById("unsaved");
const slip = document.getElementById("slip");
let slipTimer;

export const outbox = new Outbox(`decisions-${list.dataset.user}`, {
  onChange(count, failure) {
    unsaved.hidden = !failure;
    unsaved.querySelector("b").textContent = count;
    unsaved.querySelector(".grow").textContent = failure?.message ?? "";
    if (!count) document.dispatchEvent(new Event("saved"));
  },
  onRefusal,
});

export const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
export const seenVersion = (row) => Math.max(versionOf(row), shown.id === idsOf(row)[0] ? shown.version : 0);

// A request remembers its rows, each as its ids and version, so that a refusal can be taken apart.
function requestFor({ url, fields, own }, rows) {
  const body = { ...fields, key: newKey(), messages: rows.flatMap(({ ids }) => ids), version: rows.flatMap(({ ids, version }) => ids.map(() => version)) };
  return { method: "POST", url, body, fields, own, rows };
}

function inParts(rows) {
  const parts = [[]];
  for (const row of rows) {
    if (parts.at(-1).flatMap(({ ids }) => ids).length + row.ids.length > MOST_AT_ONCE) parts.push([]);
    parts.at(-1).push(row);
  }
  return parts.filter((part) => part.length);
}

function isConfirmed(chosen, isHarmful) {
  const countOf = (rows) => rows.flatMap(idsOf).length;
  const [urgent, accepted] = ["urgent", "accepted"].map((fact) => countOf(chosen.filter((row) => fact in factsOf(row))));
  const counts = { count: countOf(chosen), urgent, accepted };
  const isWide = counts.count >= list.dataset.wide && (isHarmful || chosen.length > 1);
  const isRisky = isHarmful && chosen.length > 1 && urgent + accepted > 0;
  return !(isWide || isRisky) || confirm(list.dataset.question.replace(/\{(\w+)\}/g, (_, name) => counts[name]));
}

// For an action that a form has sent. With `text`, it has finished with these rows.
export function remember(keys, rows, text, isDecided = true) {
  history.push({ keys, before: rows.map((row) => [row, row.own ?? null]) });
  if (!text) return;
  for (const row of rows) label(row, { text, isDecided: isDecided || row.own?.isDecided });
  if (!isDecided) return;
  tick(rows, false);
  if (currentRow().dataset.decided) openNextUndecided();
}

// `stay` is for marks that leave the message still to be decided. It gives true if it decided anything.
export function decide(fields, text, { stay = false, hides = false, url = DECISIONS } = {}) {
  const chosen = (tickedRows().length ? tickedRows() : [currentRow()]).filter((row) => row && !("gone" in row.dataset));
  // A key meant for a next message that is not there must not overturn the last decision.
  if (isAtEnd() && !stay && !tickedRows().length) return void openNextUndecided();
  if (!chosen.length || !isConfirmed(chosen, hides || HARMFUL.includes(fields.action))) return;
  const action = { url, fields: { ...fields, grace: hides }, own: { text, isDecided: !stay } };
  const requests = inParts(chosen.map((row) => ({ ids: idsOf(row), version: seenVersion(row) }))).map((rows) => requestFor(action, rows));
  outbox.add(...requests);
  remember(requests.map(({ body }) => body.key), chosen, text, !stay);
  slip.hidden = !hides;
  clearTimeout(slipTimer);
  slipTimer = setTimeout(() => (slip.hidden = true), SLIP_MS);
  return true;
}

// With nothing to undo from this visit, it offers the actions of earlier ones.
export async function undo() {
  const last = history.pop();
  slip.hidden = true;
  if (!last) return showRecent();
  const labels = last.before.map(([row]) => ({ ids: idsOf(row), own: row.own }));
  outbox.add(...last.keys.map((key) => ({ method: "DELETE", url: `${DECISIONS}${key}/`, rows: labels })));
  for (const [row, own] of last.before) {
    delete factsOf(row).left;
    label(row, own);
  }
  if (last.before.length) open(last.before[0][0]);
}

async function showRecent() {
  const dialog = document.getElementById("recent");
  const place = dialog.querySelector("div");
  place.replaceChildren();
  dialog.showModal();
  place.append(await fetchFragment(dialog.dataset.url).then((page) => page.querySelector("#actions"), (error) => error.message));
}

function relabel(request, ownOf) {
  for (const part of request.rows ?? []) {
    const row = rowOf(part.ids[0]);
    if (row) label(row, ownOf(part) ?? null);
  }
}

function onRefusal(request, error) {
  const entry = history.find(({ keys }) => keys.includes(request.body?.key));
  const isUndo = request.method === "DELETE";
  if (!isUndo && outbox.waiting.some(({ url }) => url === `${DECISIONS}${request.body.key}/`)) return;
  if (!isUndo && request.rows?.length > 1) {
    // The rows that nobody objects to go ahead, and each of the others is refused by itself.
    const isFine = ({ ids }) => error.objections?.every(({ message }) => !ids.includes(message));
    const parts = [request.rows.filter(isFine), ...request.rows.filter((row) => !isFine(row)).map((row) => [row])];
    const requests = parts.filter((rows) => rows.length).map((rows) => requestFor(request, rows));
    entry?.keys.splice(entry.keys.indexOf(request.body.key), 1, ...requests.map(({ body }) => body.key));
    outbox.waiting = [...requests, ...outbox.waiting];
    return;
  }
  entry?.keys.splice(entry.keys.indexOf(request.body.key), 1);
  if (entry && !entry.keys.length) history.splice(history.indexOf(entry), 1);
  relabel(request, (part) => (isUndo ? part.own : null));
  showRefusal(request, error);
}

// A conflict waits in the browser's storage until it is answered, so a reload asks again.
const parked = () => JSON.parse(localStorage.getItem(PARKED) ?? "[]");
const park = (requests) => localStorage.setItem(PARKED, JSON.stringify(requests));

function showRefusal(request, error) {
  const line = document.getElementById("refusal-line").content.firstElementChild.cloneNode(true);
  const id = error.objections?.[0]?.message ?? request.rows?.[0]?.ids[0];
  const excerpt = error.objections?.[0]?.text ?? rowOf(id)?.querySelector(".sms").textContent.slice(0, 60);
  line.firstChild.textContent = `${id ? `\u2066#${id}\u2069 ` : ""}${excerpt ? `«\u2068${excerpt}\u2069» ` : ""}${error.message}`;
  Object.assign(line.querySelector("[data-choice=overwrite]"), { textContent: error.choice ?? "", hidden: !error.choice });
  if (error.choice) park([...parked(), request]);
  line.addEventListener("click", ({ target: { dataset } }) => {
    if (!dataset.choice) return;
    park(parked().filter((other) => JSON.stringify(other) !== JSON.stringify(request)));
    line.remove();
    if (dataset.choice === "leave") return;
    outbox.add({ ...request, body: { ...request.body, overwrite: true } });
    const rows = (request.rows ?? []).map(({ ids }) => rowOf(ids[0])).filter(Boolean);
    if (request.method === "POST") remember([request.body.key], rows);
    relabel(request, () => request.own);
  });
  document.getElementById("refusals").append(line);
}

// Rows that were decided on an earlier visit, and are not saved yet, must not look new.
const labelWaiting = () => outbox.waiting.forEach((request) => relabel(request, () => request.own));
outbox.waiting = [...parked(), ...outbox.waiting];
park([]);
labelWaiting();
list.addEventListener("rows", labelWaiting);
if (!outbox.isEmpty) outbox.send();
