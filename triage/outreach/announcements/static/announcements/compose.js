// Words the preview by what the server proposes, and posts that same proposal.
const form = document.querySelector("#compose");

form.addEventListener("api:done", ({ detail: proposal }) => {
  form.elements.by_sms.value = proposal.by_sms;
  for (const part of form.querySelectorAll("[data-by-sms]")) part.hidden = part.dataset.bySms !== `${proposal.by_sms}`;
  form.querySelector("[data-field=warning]").hidden = !proposal.warning;
  form.querySelector("button.primary").hidden = !proposal.can_post;
});
