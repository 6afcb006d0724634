// Draws the parts of a place again, but for those that are unchanged or in use. So focus and drafts stay.
const FOCUSABLE = "a, button, input, select, textarea";

export const isInUse = (part) =>
  [part, ...part.querySelectorAll("form, dialog")].some((each) => each.matches("[data-edited], [aria-busy=true], dialog[open]")) ||
  Boolean(part.querySelector(".error[role=alert]"));

// `saved` are parts that were in use when the user left this message.
export function reconcile(place, fresh, saved = []) {
  const old = new Map([...place.children, ...saved].map((part) => [part.dataset.part, part]));
  const focused = document.activeElement;
  const holder = [...place.children].find((part) => part.contains(focused));
  const position = holder && [...holder.querySelectorAll(FOCUSABLE)].indexOf(focused);
  const parts = [...fresh.children].map((part) => {
    const kept = old.get(part.dataset.part);
    part.source = part.outerHTML;
    return kept && (kept.source === part.source || isInUse(kept)) ? kept : part;
  });
  for (const part of [...place.children]) if (!parts.includes(part)) part.remove();
  parts.forEach((part, at) => place.children[at] === part || place.insertBefore(part, place.children[at] ?? null));
  if (holder && !holder.isConnected) parts.find((part) => part.dataset.part === holder.dataset.part)?.querySelectorAll(FOCUSABLE)[position]?.focus();
  window.htmx?.process(place);
}
