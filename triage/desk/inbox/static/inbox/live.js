// Follows what colleagues and gateways do. Rows change where they stand, and new ones are only counted.
import { fetchFragment } from "../core/api.js";
import { hasDrafts, loadContext, shown } from "./context.js";
import { outbox } from "./decisions.js";
import { currentRow, idsOf, isAtEnd, label, list, loadMore, open, rows, tick, versionOf } from "./list.js";

const POLL_MS = 3000;
const AFTER_SAVING_MS = 400;
const MOST_ROWS = 30;
const MOST_IDS = 200;
const MOST_IN_ROW = 20;
const RELOAD_MS = 12000; // The open message has details that no stamp covers, such as who took its alert.
const FAILURES_TO_TELL = 3;

const stalled = document.getElementById("stalled");
let stamp = "", timer, round = 0, failures = 0;

// The open row, and those nearest to what is in sight.
function rowsToAskFor() {
  const frame = list.parentElement.getBoundingClientRect();
  const distance = (row) => (row === currentRow() ? -1 : Math.abs(row.getBoundingClientRect().top - frame.top - frame.height / 2));
  const nearest = rows().map((row) => [distance(row), row]).sort(([a], [b]) => a - b).slice(0, MOST_ROWS);
  let room = MOST_IDS;
  const chosen = nearest.map(([, row]) => row).filter((row) => (room -= Math.min(idsOf(row).length, MOST_IN_ROW)) >= 0);
  return rows().filter((row) => chosen.includes(row));
}

function follow(row, facts) {
  const text = row.querySelector(".sms");
  const wasGone = "gone" in row.dataset;
  if (facts) row.querySelector(".live").replaceWith(facts);
  else Object.assign(row.querySelector(".live"), { textContent: "" }).dataset.left = "";
  if (wasGone === Boolean(facts)) {
    // A message that is hidden from this user keeps its room, and comes back if that is undone.
    row.toggleAttribute("data-gone", !facts);
    text.style.minHeight = `${text.offsetHeight}px`;
    const template = row.querySelector("template");
    row.kept ??= [text.innerHTML, template.innerHTML];
    if (facts) [text.innerHTML, template.innerHTML] = row.kept;
    else [text.textContent, template.innerHTML] = [list.dataset.gone, ""];
    if (!facts) tick([row], false);
    if (row === currentRow()) open(row);
  }
  row.savedVersion ??= versionOf(row);
  label(row, facts && versionOf(row) > row.savedVersion ? null : row.own);
  if (!facts) row.dataset.decided = "true";
}

function apply(answer, asked, openId) {
  stamp = answer.value;
  for (const fresh of answer.querySelectorAll("[data-for]")) {
    const place = document.getElementById(fresh.dataset.for);
    if (!place || place.innerHTML === fresh.innerHTML) continue;
    const focused = place.contains(document.activeElement) && document.activeElement.id;
    place.replaceChildren(...fresh.childNodes);
    if (focused) document.getElementById(focused)?.focus();
  }
  const before = currentRow()?.querySelector(".live").outerHTML;
  for (const row of asked) follow(row, answer.querySelector(`.live[data-id="${idsOf(row)[0]}"]`));
  const { thread } = answer.querySelector("[data-thread]").dataset;
  if (openId && shown.id === openId && (thread !== shown.thread || before !== currentRow().querySelector(".live").outerHTML)) loadContext();
}

async function poll() {
  clearTimeout(timer);
  const own = ++round;
  const asked = rowsToAskFor();
  const openId = shown.id;
  const query = new URLSearchParams({
    rows: asked.map((row) => idsOf(row).slice(0, MOST_IN_ROW).join(".")).join(","),
    is_whole: asked.length === rows().length && !list.querySelector("[data-cursor]") && asked.every((row) => idsOf(row).length <= MOST_IN_ROW),
    open: openId ?? "",
    stamp,
  });
  try {
    const wasSaved = outbox.isEmpty;
    const answer = document.hidden ? null : (await fetchFragment(`${list.dataset.changes}&${query}`)).firstElementChild;
    if (own !== round) return;
    // An answer from before the user's last decision would put its row back as it was.
    if (answer && wasSaved && outbox.isEmpty) apply(answer, asked, openId);
    if (Date.now() - shown.askedAt >= RELOAD_MS && !document.hidden) loadContext();
    if (isAtEnd()) loadMore(); // The link may have been cut when the rows ran out.
    failures = 0;
  } catch (error) {
    if (error.status === 401 && outbox.isEmpty && !hasDrafts()) return location.reload();
    failures += 1;
    stalled.textContent = error.message;
  }
  stalled.hidden = failures < FAILURES_TO_TELL || !outbox.isEmpty;
  if (own === round) timer = setTimeout(poll, POLL_MS);
}

document.addEventListener("saved", () => {
  round += 1;
  clearTimeout(timer);
  timer = setTimeout(poll, AFTER_SAVING_MS);
  if (shown.id) loadContext();
});
document.addEventListener("visibilitychange", () => document.hidden || poll());
poll();
