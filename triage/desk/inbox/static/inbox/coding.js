// The open message's codes. Rows carry their suggestions, so nothing here waits for the server.
import { decide } from "./decisions.js";
import { currentRow, isAtEnd, list } from "./list.js";
import { categoryOf, pickCategory } from "./picker.js";

const MOST_NUMBERED = 9;

const panel = document.getElementById("codes");
// In All, digits change ticks. In one category's queue, a digit accepts the message into another at once.
export const isCoding = Boolean(panel && "shared" in panel.dataset);
const codings = new WeakMap(); // by row: its codes with their ticks, and those that the reader has seen ticked

function codingOf(row) {
  if (!codings.has(row)) {
    const [ticked, listed] = [row.dataset.ticked, row.dataset.listed].map((slugs) => (slugs ?? "").split(" ").filter(categoryOf));
    codings.set(row, { ticks: new Map([...ticked, ...listed].map((slug) => [slug, ticked.includes(slug)])), seen: new Set(ticked) });
  }
  return codings.get(row);
}

function lineFor([slug, isTicked], place) {
  const { name, parents, definition, chip } = categoryOf(slug);
  const line = panel.querySelector("template").content.firstElementChild.cloneNode(true);
  Object.assign(line.querySelector("input, button"), { value: slug, checked: isTicked });
  Object.assign(line.querySelector("kbd"), { textContent: place + 1, hidden: place >= MOST_NUMBERED });
  line.querySelector(".chip").replaceWith(chip.cloneNode(true));
  line.querySelector("small").textContent = [parents, definition].filter(Boolean).join(" · ");
  line.title = definition || name;
  return line;
}

function draw() {
  const row = currentRow();
  const lines = row && !("gone" in row.dataset) ? [...codingOf(row).ticks].map(lineFor) : null;
  panel.hidden = !(isCoding ? lines : lines?.length);
  panel.querySelector("ol").replaceChildren(...(lines ?? []));
}

export function findCode(typed = "") {
  const row = currentRow();
  if (!row || panel.hidden) return;
  const add = ({ slug }) => {
    codingOf(row).ticks.set(slug, true);
    draw();
  };
  pickCategory(add, { typed });
}

export function confirmCodes() {
  const row = currentRow();
  if (!row) return;
  const { ticks, seen } = codingOf(row);
  const categories = [...ticks.keys()].filter((slug) => ticks.get(slug));
  const isRestricted = (slug) => categoryOf(slug).isRestricted;
  const releases = [...seen].some((slug) => isRestricted(slug) && !ticks.get(slug));
  if (releases && !isAtEnd() && !confirm(panel.dataset.release)) return;
  const text = categories.map((slug) => categoryOf(slug).name).join(", ") || panel.dataset.none;
  const hides = categories.some((slug) => isRestricted(slug) && !seen.has(slug));
  // A code that was confirmed, and is unticked on a second look, must become a no.
  if (decide({ action: "code", categories, suggested: [...seen] }, text, { hides })) categories.forEach((slug) => seen.add(slug));
}

// Gives what this key does here, if anything.
export function codingCommand({ key, target, altKey }) {
  if (!panel || altKey) return null;
  const number = Math.max(..."123456789 ١٢٣٤٥٦٧٨٩".split(" ").map((digits) => [...digits].indexOf(key)));
  if (number >= 0) return () => panel.querySelectorAll("ol :is(input, button)")[number]?.click();
  if (isCoding && /^\p{L}$/u.test(key)) return () => findCode(key);
  const isOnControl = target.closest("a, button, summary") && !target.closest("dialog:not([open])");
  return isCoding && key === "Enter" && !isOnControl ? confirmCodes : null;
}

if (panel) {
  panel.querySelector("ol").addEventListener("click", ({ target }) => {
    const control = target.closest("input, button");
    if (!control) return;
    if (isCoding) codingOf(currentRow()).ticks.set(control.value, control.checked);
    else decide({ action: "move", target: control.value }, `+ ${categoryOf(control.value).name}`, { stay: true });
  });
  list.addEventListener("opened", draw);
  draw();
}
