// Asks for a category. None is chosen beforehand, so Enter takes one only when typing has left just that one.
const picker = document.getElementById("picker");
const search = picker.querySelector("input");
const choices = [...picker.querySelectorAll(".choices button")];
let offered, onPick;

const choiceOf = (button) => ({
  slug: button.value,
  name: button.dataset.name,
  parents: button.querySelector("small")?.textContent ?? "",
  definition: button.title,
  chip: button.querySelector(".chip"),
  isRestricted: "restricted" in button.dataset,
});
const bySlug = new Map(choices.map((button) => [button.value, choiceOf(button)]));
export const categoryOf = (slug) => bySlug.get(slug);

// A parent's name shows its children too, but only a category's own name chooses it.
function narrow() {
  const typed = search.value.trim().toLowerCase();
  const fits = (text) => ` ${text.toLowerCase()}`.includes(` ${typed}`);
  for (const choice of choices) choice.hidden = !offered.includes(choice) || !(fits(choice.dataset.name) || fits(categoryOf(choice.value).parents));
  const left = choices.filter((choice) => !choice.hidden && fits(choice.dataset.name));
  const only = typed && (left.length === 1 ? left[0] : left.find((choice) => choice.dataset.name.toLowerCase() === typed));
  for (const choice of choices) choice.classList.toggle("chosen", choice === only);
  picker.querySelector(".definition").textContent = only ? only.title : "";
}

export function pickCategory(then, { onlyRestricted = false, typed = "" } = {}) {
  offered = choices.filter((choice) => !onlyRestricted || "restricted" in choice.dataset);
  if (onlyRestricted && offered.length === 1) return then(choiceOf(offered[0]));
  onPick = then;
  search.value = typed;
  narrow();
  picker.showModal();
  search.setSelectionRange(typed.length, typed.length);
}

search.addEventListener("input", narrow);
search.addEventListener("keydown", (event) => {
  if (event.key === "ArrowDown") choices.find((choice) => !choice.hidden)?.focus();
  if (event.key !== "Enter") return;
  event.preventDefault();
  event.stopPropagation(); // The dialog is about to close, and the page would take this Enter for its own.
  picker.querySelector(".chosen")?.click();
});
picker.addEventListener("submit", ({ submitter }) => {
  submitter.focus(); // so that the next key is not taken for typing in the search field
  if (submitter.value) onPick(choiceOf(submitter));
});
