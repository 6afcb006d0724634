// A message is kept, released or left for later. Nothing is chosen beforehand.
const form = document.getElementById("review");
const choices = [...(form?.querySelectorAll(".choice") ?? [])];

function allowSaving() {
  form.querySelector("button.primary").disabled = !form.querySelector(":checked");
}

form?.addEventListener("change", ({ target }) => {
  for (const box of target.closest(".choice").querySelectorAll("input")) box.checked &&= box === target;
  allowSaving();
});

document.getElementById("release-rest")?.addEventListener("click", () => {
  for (const choice of choices) choice.querySelector("[name=release]").checked = !choice.querySelector("[name=keep]").checked;
  allowSaving();
});
