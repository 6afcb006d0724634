// Lists the messages that a preview would hold.
document.getElementById("examples").addEventListener("api:done", ({ detail }) => {
  const rows = (detail.messages ?? []).map(({ text }) =>
    Object.assign(document.createElement("li"), { className: "sms", dir: "auto", textContent: text }));
  document.getElementById("would-hold").replaceChildren(...rows);
});
