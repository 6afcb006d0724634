document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  if (document.querySelector("[aria-busy=true]")) return; // the next reply has not been read yet
  // Digits and other scripts go by the key's place, so that any keyboard layout works.
  const key = /^[a-z]$/i.test(event.key) ? event.key : event.code.replace(/^(Key|Digit|Numpad)/, "");
  document.querySelector(`[data-key="${CSS.escape(key.toLowerCase())}"]`)?.click();
});
document.addEventListener("api:left", () => location.reload()); // a colleague has settled this one
