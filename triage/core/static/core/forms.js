// Sends <form data-api="URL"> to the API, so that a page needs no view of its own for an action.
//   data-method   POST unless given
//   data-confirm  a question to ask first
//   data-then     "reload" (the default), "stay", or a URL in which {field} is filled from the answer
// With "stay", each [data-field] in the form shows that field of the answer and [data-done] appears.
// A [data-done="preview"] goes again as soon as a field changes.
//   data-reset    empty the fields after "stay"
//   data-live     an endpoint to ask while someone types; each [data-live-field] shows its answer
//   data-on-change  send it as soon as a choice changes
// A button with data-fill puts that text into the form's text area, and one with data-opens opens the dialog beside it.
// A form that was sent fires "api:done", which hx-trigger can wait for. One whose write is stale offers
// "Use mine" and "Leave it", and fires "api:left" for the second.
//
// Not a module, which would run late: a form sent before then would put its fields into the address.
"use strict";

const TYPING_PAUSE_MS = 250;
const callApi = async (...request) => (await import("./api.js")).callApi(...request);
const editedSinceSent = new WeakSet();

const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
const errorLine = (text) => element("p", { className: "error", role: "alert", dir: "auto", textContent: text });

function placeBeside(field, line) {
  (field.closest("fieldset, .row, label") ?? field).after(line);
  field.ariaInvalid = "true";
}

function clearError(form) {
  form.querySelector(".error[role=alert]")?.remove();
  for (const field of form.querySelectorAll("[aria-invalid]")) field.ariaInvalid = null;
}

function showError(form, error, useMine) {
  const field = [...form.elements].find(({ name, type }) => name && name === error.field && type !== "hidden");
  const line = errorLine(field ? error.problem : error.message);
  if (field) placeBeside(field, line);
  else form.append(line);
  if (error.choice) {
    const leave = () => {
      clearError(form);
      if ("onChange" in form.dataset) form.reset();
      form.dispatchEvent(new Event("api:left", { bubbles: true }));
    };
    const buttons = [[error.choice, useMine], [document.body.dataset.leave, leave]];
    line.append(element("span", { className: "row" }));
    line.lastChild.append(...buttons.map(([textContent, onclick]) => element("button", { type: "button", className: "small", textContent, onclick })));
    if (error.objections.length > 1) line.firstChild.data = error.objections.map(({ message, reason }) => `#${message}: ${reason}`).join("\n");
  } else if ("onChange" in form.dataset) form.reset();
  line.scrollIntoView({ block: "nearest" });
}

function fill(form, attribute, answer) {
  for (const slot of form.querySelectorAll(`[data-${attribute}]`)) {
    slot[slot.matches("input") ? "value" : "textContent"] = answer[slot.getAttribute(`data-${attribute}`)] ?? "";
  }
}

function showAnswer(form, answer, sent) {
  const isEdited = editedSinceSent.has(form);
  if ("reset" in form.dataset && !isEdited) form.reset();
  // What was typed while the form was on its way stays.
  for (const box of "reset" in form.dataset && isEdited ? form.querySelectorAll("textarea") : []) {
    if (box.value.startsWith(sent.get(box.name))) box.value = box.value.slice(sent.get(box.name).length);
  }
  fill(form, "field", answer);
  for (const part of form.querySelectorAll("[data-done]")) {
    part.hidden = isEdited && part.dataset.done === "preview";
    part.scrollIntoView({ block: "nearest" });
  }
}

// Sending one form loads the page again, and what was typed into the others must not be lost.
const draftKey = (box) => `${box.form?.dataset.api} ${box.name}`;

function boxesByKey() {
  const boxes = [...document.querySelectorAll("form[data-api] textarea")];
  const isAlone = (box) => boxes.every((other) => other === box || draftKey(other) !== draftKey(box));
  return new Map(boxes.filter(isAlone).map((box) => [draftKey(box), box]));
}

function keepDrafts(sent) {
  const typed = [...boxesByKey()].filter(([, box]) => box.form !== sent && box.value !== box.defaultValue);
  if (typed.length) sessionStorage.drafts = JSON.stringify(typed.map(([key, box]) => [key, box.value]));
}

document.addEventListener("DOMContentLoaded", () => {
  for (const [key, value] of JSON.parse(sessionStorage.drafts ?? "[]")) Object.assign(boxesByKey().get(key) ?? {}, { value });
  delete sessionStorage.drafts;
});

async function send(form, submitter, overwrite = false) {
  const { api, method = "POST", then = "reload" } = { ...form.dataset, ...submitter?.dataset };
  clearError(form);
  form.ariaBusy = "true";
  editedSinceSent.delete(form);
  try {
    const fields = new FormData(form, submitter);
    if (overwrite) fields.set("overwrite", "true");
    const answer = await callApi(method, api, [...fields].length ? fields : undefined);
    // The form stays busy while the next page loads, so that a second click sends nothing.
    if (then === "stay") {
      showAnswer(form, answer, fields);
      form.ariaBusy = "false";
    } else keepDrafts(form);
    // The rest of a page that is being left would only ask for what may be gone.
    form.dispatchEvent(Object.assign(new CustomEvent("api:done", { bubbles: then === "stay", detail: answer }), { fields, submitter }));
    if (then === "reload") location.reload();
    else if (then !== "stay") location.assign(then.replace(/\{(\w+)\}/g, (_, field) => encodeURIComponent(answer[field])));
    else if ("onChange" in form.dataset && editedSinceSent.has(form)) send(form);
  } catch (error) {
    for (const earlierSuccess of form.querySelectorAll("[data-done='']")) earlierSuccess.hidden = true;
    showError(form, error, () => send(form, submitter, true));
    form.ariaBusy = "false";
  }
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  const { api, confirm: question } = { ...form.dataset, ...event.submitter?.dataset };
  if (!api) return;
  event.preventDefault();
  if (form.ariaBusy !== "true" && (!question || confirm(question))) send(form, event.submitter);
});
// After the first click of a double click, the same spot may hold the button of the next message or row.
document.addEventListener("click", (event) => {
  if (event.detail < 2 || !event.target.closest("button, .button")) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}, true);
document.addEventListener("change", ({ target }) => {
  if (target.form && "onChange" in target.form.dataset) target.form.requestSubmit();
  if (target.name === "since" && target.form.elements.until) target.form.elements.until.min = target.value;
});
// The Back button can bring a page back as it was left, with a busy form.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

let typingPause;
function askAfterTyping(form) {
  clearTimeout(typingPause);
  const pause = setTimeout(async () => {
    const answer = await callApi("POST", form.dataset.live, new FormData(form)).catch(() => ({}));
    if (pause === typingPause) fill(form, "live-field", answer);
  }, TYPING_PAUSE_MS);
  typingPause = pause;
}

document.addEventListener("input", ({ target }) => {
  const form = target.closest("form");
  if (!form) return;
  editedSinceSent.add(form);
  for (const preview of form.querySelectorAll("[data-done=preview]")) preview.hidden = true;
  if (form.dataset.live) askAfterTyping(form);
});

document.addEventListener("click", ({ target }) => {
  target.closest("[data-opens]")?.parentElement.querySelector("dialog").showModal();
  if (target.closest("[data-closes]")) target.closest("dialog").close();
  const button = target.closest("[data-fill]");
  if (!button) return;
  const field = button.form.querySelector("textarea[name=text]");
  field.value = button.dataset.fill;
  field.focus();
  field.dispatchEvent(new Event("input", { bubbles: true }));
});

document.addEventListener("htmx:responseError", ({ detail: { target, xhr, requestConfig } }) => {
  if (xhr.status === 401) return location.reload(); // The login has ended, and the whole page must follow.
  // What is polled stays as it is through a fault of the server, until the next round.
  if (xhr.status >= 500 && requestConfig.elt.matches("[hx-trigger*=every]")) return;
  const isOurs = xhr.getResponseHeader("Content-Type") === "application/json";
  target.replaceChildren(errorLine(isOurs ? JSON.parse(xhr.responseText).detail : document.body.dataset.offline));
});

// A page that refused part of its query was drawn without it. Its form gets back what the user typed.
document.addEventListener("DOMContentLoaded", () => {
  const line = document.getElementById("refusal");
  if (!line) return;
  for (const [name, value] of new URLSearchParams(location.search)) {
    const field = document.querySelector(`main form:not([data-api]) [name="${CSS.escape(name)}"]:not([type=hidden], [type=checkbox], [type=radio])`);
    if (field) field.value = value;
    if (field && name === line.dataset.field) placeBeside(field, line);
  }
});

function closeMenus(except) {
  for (const menu of document.querySelectorAll("details.menu[open]")) menu.open = menu.contains(except);
}
document.addEventListener("click", (event) => closeMenus(event.target));
document.addEventListener("keydown", (event) => event.key === "Escape" && closeMenus(null));
