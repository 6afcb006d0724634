// Sends <form data-api="URL"> to the API, so that a page needs no view of its own for an action.
//   data-method   POST unless given
//   data-confirm  a question to ask first
//   data-then     "reload" (the default), "stay", or a URL in which {field} is filled from the answer
// With "stay", each [data-field] in the form shows that field of the answer and [data-done] appears.
// A [data-done="preview"] goes again as soon as a field changes.
//   data-reset    empty the fields after "stay"
//   data-live     an endpoint to ask while someone types; each [data-live-field] shows its answer
// A button with data-fill puts that text into the form's text area.
// A form that was sent fires "api:done", which hx-trigger can wait for.
//
// Not a module, which would run late: a form sent before then would put its fields into the address.
"use strict";

const TYPING_PAUSE_MS = 250;
const callApi = async (...request) => (await import("./api.js")).callApi(...request);
const editedSinceSent = new WeakSet();

function showError(place, text) {
  const line = Object.assign(document.createElement("p"), { className: "error", role: "alert", dir: "auto" });
  line.textContent = text;
  place.append(line);
}

function fill(form, attribute, answer) {
  for (const slot of form.querySelectorAll(`[data-${attribute}]`)) {
    slot[slot.matches("input") ? "value" : "textContent"] = answer[slot.getAttribute(`data-${attribute}`)] ?? "";
  }
}

function showAnswer(form, answer) {
  const isEdited = editedSinceSent.has(form);
  if ("reset" in form.dataset && !isEdited) form.reset();
  fill(form, "field", answer);
  for (const part of form.querySelectorAll("[data-done]")) {
    part.hidden = isEdited && part.dataset.done === "preview";
    part.scrollIntoView({ block: "nearest" });
  }
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  const { api, method = "POST", then = "reload", confirm: question } = { ...form.dataset, ...event.submitter?.dataset };
  if (!api) return;
  event.preventDefault();
  if (form.ariaBusy === "true" || (question && !confirm(question))) return;
  form.querySelector(":scope > .error")?.remove();
  form.ariaBusy = "true";
  editedSinceSent.delete(form);
  try {
    const fields = new FormData(form, event.submitter);
    const answer = await callApi(method, api, [...fields].length ? fields : undefined);
    form.dispatchEvent(new CustomEvent("api:done", { bubbles: true, detail: answer }));
    // The form stays busy while the next page loads, so that a second click sends nothing.
    if (then === "reload") return location.reload();
    if (then !== "stay") return location.assign(then.replace(/\{(\w+)\}/g, (_, field) => encodeURIComponent(answer[field])));
    showAnswer(form, answer);
  } catch (error) {
    for (const earlierSuccess of form.querySelectorAll("[data-done='']")) earlierSuccess.hidden = true;
    showError(form, error.message);
  }
  form.ariaBusy = "false";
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
  const button = target.closest("[data-fill]");
  if (!button) return;
  const field = button.form.querySelector("textarea");
  field.value = button.dataset.fill;
  field.focus();
  field.dispatchEvent(new Event("input", { bubbles: true }));
});

// A request for part of a page is redirected once the login has ended. The whole page must follow.
document.addEventListener("htmx:beforeSwap", (event) => {
  const { xhr, pathInfo } = event.detail;
  if (new URL(xhr.responseURL).pathname === new URL(pathInfo.finalRequestPath, location).pathname) return;
  event.preventDefault();
  location.reload();
});

document.addEventListener("htmx:responseError", ({ detail: { target, xhr, requestConfig } }) => {
  // What is polled stays as it is through a fault of the server, until the next round.
  if (xhr.status >= 500 && requestConfig.elt.matches("[hx-trigger*=every]")) return;
  target.replaceChildren();
  const isOurs = xhr.getResponseHeader("Content-Type") === "application/json";
  showError(target, isOurs ? JSON.parse(xhr.responseText).detail : document.body.dataset.offline);
});

function closeMenus(except) {
  for (const menu of document.querySelectorAll("details.menu[open]")) menu.open = menu.contains(except);
}
document.addEventListener("click", (event) => closeMenus(event.target));
document.addEventListener("keydown", (event) => event.key === "Escape" && closeMenus(null));
