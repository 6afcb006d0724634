// What someone has typed or chosen in a form outlasts a redrawing, until the form is sent.
const FIELDS = "textarea, select, input";

const drafts = new Map(); // forms taken off the page
const sent = new WeakSet();
const awaited = new WeakMap(); // a choice in a list whose options have yet to load

// The hidden `key` makes a retry harmless. It is new at each drawing, so it does not name the form.
const isRetryKey = (field) => field.type === "hidden" && field.name === "key";
const isBox = (field) => field.type === "checkbox" || field.type === "radio";
const fieldsOf = (form) => [...form.querySelectorAll(FIELDS)];

// Several forms share one URL, and differ in their hidden fields.
function nameOf(form) {
  const hidden = fieldsOf(form).filter((field) => field.type === "hidden" && !isRetryKey(field));
  return JSON.stringify([form.dataset.api, ...hidden.map((field) => field.value)]);
}

function isEdited(field) {
  if (isBox(field)) return field.checked !== field.defaultChecked;
  if (!field.options) return field.value !== field.defaultValue;
  const usual = [...field.options].find((option) => option.defaultSelected) ?? field.options[0];
  return awaited.has(field) || field.selectedOptions[0] !== usual;
}

export const markSent = (form) => sent.add(form);

export function keepDrafts(place) {
  for (const form of place.querySelectorAll("form")) {
    const inUse = fieldsOf(form).filter((field) => isEdited(field) || field === document.activeElement);
    if (sent.has(form) || !inUse.length) continue;
    const name = nameOf(form);
    drafts.set(name, { form, inUse });
    form.addEventListener("api:done", () => drafts.delete(name)); // it may be on its way
  }
}

// The old form stays, since it may be waiting for an answer. It takes the new one's contents.
export function restoreDrafts(place) {
  for (const fresh of place.querySelectorAll("form")) {
    const name = nameOf(fresh);
    if (!drafts.has(name)) continue;
    const { form, inUse } = drafts.get(name);
    drafts.delete(name);
    for (const old of fieldsOf(form)) {
      const field = fieldsOf(fresh).find((each) => each.name === old.name && (!isBox(old) || each.value === old.value));
      if (field?.options) carryChoice(old, field);
      else if (inUse.includes(old) || isRetryKey(old)) field?.replaceWith(old);
    }
    form.replaceChildren(...fresh.childNodes, ...form.querySelectorAll(":scope > .error[role=alert]"));
    fresh.replaceWith(form);
    form.closest("details")?.setAttribute("open", "");
    if (form.dataset.live) form.dispatchEvent(new Event("input", { bubbles: true }));
  }
}

// If the chosen option has gone, nothing is chosen: another must not take its place.
function carryChoice(old, fresh) {
  const choice = awaited.get(old) ?? old.value;
  const isServersChoice = old.selectedOptions[0]?.defaultSelected;
  old.replaceChildren(...fresh.childNodes);
  fresh.replaceWith(old);
  if (isServersChoice) return;
  if (old.options.length) old.value = choice;
  else if (choice) awaited.set(old, choice);
}

document.addEventListener("htmx:afterSwap", ({ detail: { target } }) => {
  if (awaited.has(target)) target.value = awaited.get(target);
  awaited.delete(target);
});
