// Lets a test wait for exactly as long as a page is busy. Short delays end at once, and polling never
// starts, so that nothing changes under a check.
(() => {
  const POLLING_MS = 1000;
  const { setTimeout: setTimer, clearTimeout: clearTimer } = window;
  const pending = new Set();
  const nextTask = () => new Promise((resume) => setTimer(resume));

  window.setTimeout = (action, delay = 0) => {
    if (delay >= POLLING_MS) return 0;
    const timer = setTimer(() => (pending.delete(timer), action()));
    pending.add(timer);
    return timer;
  };
  window.clearTimeout = (timer) => (pending.delete(timer), clearTimer(timer));

  for (const [owner, name] of [[window, "fetch"], [Response.prototype, "text"], [Response.prototype, "json"]]) {
    const original = owner[name];
    owner[name] = function (...given) {
      const answer = original.apply(this, given);
      pending.add(answer);
      return answer.finally(() => pending.delete(answer));
    };
  }
  const { send } = XMLHttpRequest.prototype;
  XMLHttpRequest.prototype.send = function (body) {
    pending.add(this);
    this.addEventListener("loadend", () => pending.delete(this));
    send.call(this, body);
  };

  window.settle = async () => {
    const deadline = Date.now() + 60000;
    do {
      await nextTask();
      if (Date.now() > deadline) throw new Error(`${location.pathname} never finished loading`);
    } while (pending.size);
  };

  window.unfold = async (panels) => {
    const opened = (panel) => new Promise((resume) => panel.addEventListener("toggle", resume, { once: true }));
    await Promise.all(panels.map((panel) => ((panel.open = true), opened(panel))));
    await settle();
  };
})();
