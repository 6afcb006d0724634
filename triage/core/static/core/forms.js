// Sends <form data-api="URL"> to the API, so that a page needs no view of its own for an action.
//   data-method   POST unless given
//   data-confirm  a question to ask first
//   data-then     "reload" (the default), "stay", or a URL in which {field} is filled from the answer
// With "stay", each [data-field] in the form shows that field of the answer and [data-done] appears.
//   data-reset    empty the fields after "stay"
//   data-live     an endpoint to ask while someone types; each [data-live-field] shows its answer
// A button with data-fill puts that text into the form's text area.
// A form that was sent fires "api:done", which hx-trigger can wait for.
import { callApi } from "./api.js";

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
  if ("reset" in form.dataset) form.reset();
  fill(form, "field", answer);
  for (const part of form.querySelectorAll("[data-done]")) {
    part.hidden = false;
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
  try {
    const fields = new FormData(form, event.submitter);
    const answer = await callApi(method, api, [...fields].length ? fields : undefined);
    form.dispatchEvent(new CustomEvent("api:done", { bubbles: true, detail: answer }));
    if (then === "stay") showAnswer(form, answer);
    else if (then === "reload") location.reload();
    else location.assign(then.replace(/\{(\w+)\}/g, (_, field) => encodeURIComponent(answer[field])));
  } catch (error) {
    showError(form, error.message);
  } finally {
    form.ariaBusy = "false";
  }
});

let typingPause;
document.addEventListener("input", ({ target: { form } }) => {
  if (!form?.dataset.live) return;
  clearTimeout(typingPause);
  typingPause = setTimeout(async () => {
    fill(form, "live-field", await callApi("POST", form.dataset.live, new FormData(form)).catch(() => ({})));
  }, 250);
});

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-fill]");
  if (!button) return;
  const field = button.form.querySelector("textarea");
  field.value = button.dataset.fill;
  field.focus();
  field.dispatchEvent(new Event("input", { bubbles: true }));
});

document.addEventListener("htmx:responseError", ({ detail: { target, xhr } }) => {
  target.replaceChildren();
  const isOurs = xhr.getResponseHeader("Content-Type") === "application/json";
  showError(target, isOurs ? JSON.parse(xhr.responseText).detail : document.body.dataset.offline);
});

function closeMenus(except) {
  for (const menu of document.querySelectorAll("details.menu[open]")) menu.open = menu.contains(except);
}
document.addEventListener("click", (event) => closeMenus(event.target));
document.addEventListener("keydown", (event) => event.key === "Escape" && closeMenus(null));
