// Asks for a category. None is chosen beforehand, so Enter takes one only when typing has left just that one.
const picker = document.getElementById("picker");
const search = picker.querySelector("input");
const choices = [...picker.querySelectorAll(".choices button")];
let offered, onPick;

const choiceOf = (button) => ({ slug: button.value, name: button.dataset.name, isRestricted: "restricted" in button.dataset });

function narrow() {
  const typed = search.value.trim().toLowerCase();
  const nameOf = (choice) => choice.dataset.name.toLowerCase();
  for (const choice of choices) choice.hidden = !offered.includes(choice) || !` ${nameOf(choice)}`.includes(` ${typed}`);
  const left = choices.filter((choice) => !choice.hidden);
  const only = typed && (left.length === 1 ? left[0] : left.find((choice) => nameOf(choice) === typed));
  for (const choice of choices) choice.classList.toggle("chosen", choice === only);
}

export function pickCategory(then, { onlyRestricted = false } = {}) {
  offered = choices.filter((choice) => !onlyRestricted || "restricted" in choice.dataset);
  if (onlyRestricted && offered.length === 1) return then(choiceOf(offered[0]));
  onPick = then;
  search.value = "";
  narrow();
  picker.showModal();
}

search.addEventListener("input", narrow);
search.addEventListener("keydown", (event) => {
  if (event.key === "ArrowDown") choices.find((choice) => !choice.hidden)?.focus();
  if (event.key !== "Enter") return;
  event.preventDefault();
  picker.querySelector(".chosen")?.click();
});
picker.addEventListener("submit", ({ submitter }) => {
  submitter.focus(); // so that the next key is not taken for typing in the search field
  if (submitter.value) onPick(choiceOf(submitter));
});
