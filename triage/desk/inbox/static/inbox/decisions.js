// A decision shows at once and is saved behind the analyst's back.
import { currentRow, idsOf, isAtEnd, list, open, openNextUndecided, rows, tick, tickedRows } from "./list.js";
import { Outbox } from "./outbox.js";

const MOST_AT_ONCE = 1000;
const history = [];
const undone = new Map(); // by URL: the labels before and after an undo, in case the server refuses it
const unsaved = document.getElementById("unsaved");

export const outbox = new Outbox(`decisions-${list.dataset.user}`, {
  onChange(count, failure) {
    unsaved.hidden = !failure;
    unsaved.querySelector("b").textContent = count;
    unsaved.querySelector(".grow").textContent = failure?.message ?? "";
    if (!count) document.body.dispatchEvent(new Event("recount"));
  },
  onRefusal: showRefusal,
});

const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

function label(row, text, isDecided) {
  row.querySelector(".decided").textContent = text;
  row.dataset.decided = isDecided ? "true" : "";
}

const labelOf = (row) => [row, row.querySelector(".decided").textContent, Boolean(row.dataset.decided)];

// `stay` is for marks that leave the message still to be decided.
export function decide(fields, text, { stay = false } = {}) {
  const chosen = tickedRows().length ? tickedRows() : [currentRow()].filter(Boolean);
  // A key meant for a next message that is not there must not overturn the last decision.
  if (isAtEnd() && !stay && !tickedRows().length) return openNextUndecided();
  if (!chosen.length) return;
  const ids = chosen.flatMap(idsOf);
  const keys = [];
  for (let start = 0; start < ids.length; start += MOST_AT_ONCE) {
    keys.push(newKey());
    const body = { ...fields, key: keys.at(-1), messages: ids.slice(start, start + MOST_AT_ONCE) };
    outbox.add({ method: "POST", url: list.dataset.decisions, body });
  }
  history.push({ keys, before: chosen.map(labelOf), text, stay });
  for (const row of chosen) label(row, text, !stay || row.dataset.decided);
  if (stay) return;
  tick(chosen, false);
  if (currentRow().dataset.decided) openNextUndecided();
}

export function undo() {
  const last = history.pop();
  if (!last) return;
  const labels = last.before.map(([row]) => labelOf(row));
  for (const key of last.keys) {
    undone.set(`${list.dataset.decisions}${key}/`, { labels, before: last.before });
    outbox.add({ method: "DELETE", url: `${list.dataset.decisions}${key}/` });
  }
  for (const state of last.before) label(...state);
  open(last.before[0][0]);
}

function showRefusal(request, error) {
  const entry = history.find(({ keys }) => keys.includes(request.body?.key));
  const undoing = undone.get(request.url);
  for (const state of entry?.before ?? undoing?.labels ?? []) label(...state);
  if (entry) history.splice(history.indexOf(entry), 1);
  const row = rows().find((row) => row.dataset.ids.split(",")[0] === String(request.body?.messages?.[0]));
  const line = document.getElementById("refusal").content.firstElementChild.cloneNode(true);
  const excerpt = row ? ` «\u2068${row.querySelector(".sms").textContent.slice(0, 60)}\u2069»` : "";
  line.querySelector("span").textContent = error.message + excerpt;
  const withdraw = line.querySelector("[data-choice=withdraw]");
  withdraw.hidden = !error.message.endsWith(withdraw.dataset.warning);
  line.querySelector("[data-choice=overwrite]").hidden = !(withdraw.hidden && request.method === "POST" && error.status === 409);
  line.addEventListener("click", ({ target }) => {
    if (["overwrite", "withdraw"].includes(target.dataset.choice)) {
      outbox.add({ ...request, body: { ...request.body, overwrite: true } });
      if (entry) history.push(entry);
      for (const [row] of entry?.before ?? []) label(row, entry.text, !entry.stay);
      for (const state of undoing?.before ?? []) label(...state);
    }
    if (target.dataset.choice) line.remove();
  });
  document.getElementById("refusals").append(line);
}
