// Gives the forms of the open message and of the ticked rows what every write needs: its messages, version and key.
import { context, loadContext, partOfContext, shown } from "./context.js";
import { newKey, remember, seenVersion } from "./decisions.js";
import { currentRow, idsOf, list, tickedRows } from "./list.js";

const SAID_MS = 10000;

const isBulk = (form) => Boolean(form.closest("#bulk"));
const isOurs = (form) => form?.dataset.api && (isBulk(form) || context.contains(form));
const coversRow = (form) => "wholeRow" in form.dataset && "repeats" in currentRow().dataset;

// What the user saw when they began, however much the page has followed since.
function seen(form) {
  if (isBulk(form)) return tickedRows().flatMap((row) => idsOf(row).map((id) => [id, seenVersion(row)]));
  return coversRow(form) ? idsOf(currentRow()).map((id) => [id, seenVersion(currentRow())]) : [[null, shown.version]];
}

function finish(form) {
  delete form.dataset.edited;
  form.seen = form.key = null;
}

document.addEventListener("input", ({ target: { form } }) => {
  if (!isOurs(form)) return;
  form.dataset.edited = "";
  form.key = null;
  if (!isBulk(form)) form.seen ??= seen(form);
});

document.addEventListener("formdata", ({ target: form, formData }) => {
  if (form.id === "save-view") formData.set("query", new URLSearchParams(new FormData(document.getElementById("filters"))));
  if (!isOurs(form)) return;
  const pairs = form.seen ?? seen(form);
  if (pairs[0]?.[0]) formData.delete("messages");
  for (const [id, version] of pairs) {
    if (id) formData.append("messages", id);
    formData.append("version", version);
  }
  if ("accepts" in form.dataset) formData.set("accept", list.dataset.queue);
  formData.set("key", (form.key ??= newKey()));
  form.rows = isBulk(form) ? tickedRows() : [currentRow()];
});

function say(text) {
  const line = Object.assign(document.createElement("p"), { className: "note good", role: "status", textContent: text });
  document.querySelector(".toasts").append(line);
  setTimeout(() => line.remove(), SAID_MS);
}

function afterSending({ target: form, detail: answer, fields, submitter }) {
  const says = submitter?.dataset.says;
  if (form.querySelector("[data-field]") && !says) return; // It shows an answer, such as a cost or a number.
  if (says) say(says.replace(/\{(\w+)\}/g, (_, name) => answer[name]));
  if (says) form.reset();
  for (const preview of form.querySelectorAll("[data-done]")) preview.hidden = true;
  finish(form);
  if ([...form.querySelectorAll("textarea")].some((box) => "reset" in form.dataset && box.value !== box.defaultValue)) form.dataset.edited = "";
  for (const slot of form.querySelectorAll("[data-live-field]")) slot.textContent = slot.dataset.liveField === "alphabet" ? "" : "0";
  form.closest("dialog")?.close();
  const part = form.closest("[data-part]");
  // Its choice is no longer the one that it was drawn with.
  if (part && !("reset" in form.dataset)) part.source = null;
  if ("undoable" in form.dataset) remember([fields.get("key")], form.rows, form.dataset.ends);
  document.dispatchEvent(new Event("saved"));
}

// The listener goes on the form itself, which may be off the page by the time its answer comes.
document.addEventListener("submit", ({ target: form }) => isOurs(form) && form.addEventListener("api:done", afterSending), true);
document.addEventListener("api:left", ({ target: form }) => {
  if (!isOurs(form)) return;
  form.seen = form.key = null;
  // A text stays as a draft. A choice gives way to the colleague's.
  if (!form.querySelector("textarea[data-enter-sends]")) {
    form.reset();
    finish(form);
  }
  form.closest("dialog")?.close();
  loadContext();
});

export async function askToResolve() {
  const dialog = tickedRows().length ? document.querySelector("#bulk [data-part=resolve] dialog") : await partOfContext("#resolve");
  dialog?.showModal();
  if (dialog?.id) dialog.querySelector("form").seen ??= seen(dialog.querySelector("form"));
  return dialog?.querySelector("textarea");
}

context.addEventListener("change", (event) => {
  const { form, value } = event.target;
  if (!form || !("asksToResolve" in form.dataset) || value !== "resolved") return;
  event.stopPropagation();
  form.reset();
  finish(form);
  askToResolve();
});

// A dialog that was closed with nothing typed starts afresh. One that showed a number forgets it.
document.addEventListener("close", ({ target: dialog }) => {
  for (const form of [...dialog.querySelectorAll("form")].filter(isOurs)) {
    const answers = form.querySelectorAll("[data-done]:not([hidden])");
    for (const answer of answers) answer.hidden = true;
    if (answers.length || !("edited" in form.dataset)) finish(form);
  }
}, true);

document.addEventListener("keydown", (event) => {
  const isPlainEnter = event.key === "Enter" && !event.shiftKey && !event.isComposing;
  // A phone's keyboard has no Shift+Enter, so there Enter breaks the line.
  if (!isPlainEnter || !event.target.matches("[data-enter-sends]") || matchMedia("(pointer: coarse)").matches) return;
  event.preventDefault();
  event.target.form.requestSubmit();
});
