// A click on a line of the log, or on its dot in the graph, dims all but its thread.
let followed = null;

function follow(thread, line) {
  followed = thread;
  for (const part of document.querySelectorAll("[data-thread]")) {
    part.classList.toggle("dimmed", thread !== null && part.dataset.thread !== thread);
  }
  const bar = document.querySelector(".thread-bar");
  if (!bar) return;
  bar.hidden = thread === null;
  if (line) bar.querySelector("[data-thread-link]").href = line.querySelector(".count").href;
}

document.addEventListener("click", ({ target }) => {
  if (target.closest("[data-thread-clear]")) return follow(null);
  const chosen = target.closest("[data-line]");
  if (!chosen || target.closest("a") || !getSelection().isCollapsed) return;
  const line = document.getElementById(`line-${chosen.dataset.line}`);
  follow(chosen.dataset.thread === followed ? null : chosen.dataset.thread, line);
  if (followed) line.scrollIntoView({ block: "nearest" });
});
document.addEventListener("keydown", ({ key }) => key === "Escape" && follow(null));
