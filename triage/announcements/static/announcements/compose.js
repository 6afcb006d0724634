// The button that posts appears only beside a preview of the text as it now stands.
const form = document.querySelector("#compose");
const preview = form.querySelector("[data-done]");
let previewed;

const draft = () => `${form.elements.group.value} ${form.elements.text.value}`;

form.addEventListener("input", () => (preview.hidden = true));
form.addEventListener("submit", () => {
  if (form.ariaBusy !== "true") previewed = draft();
});
form.addEventListener("api:done", ({ detail: proposal }) => {
  form.elements.by_sms.value = proposal.by_sms;
  for (const part of preview.querySelectorAll("[data-by-sms]")) part.hidden = part.dataset.bySms !== `${proposal.by_sms}`;
  preview.querySelector("[data-field=warning]").hidden = !proposal.warning;
  queueMicrotask(() => (preview.hidden = previewed !== draft()));
});
