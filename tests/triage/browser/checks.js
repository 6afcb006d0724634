// Runs inside each page. Every check gives a list of complaints.
(() => {
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const isShown = (element) => element.checkVisibility({ visibilityProperty: true });
  const sketch = (element) => element.outerHTML.replace(/\s+/g, " ").slice(0, 140);
  const pause = () => new Promise((resume) => setTimeout(resume, 15));

  async function settle() {
    const isAwaitingContext = () => document.querySelector("#rows [aria-current]") && !document.querySelector("#context > *");
    const deadline = Date.now() + 30000;
    do {
      await pause();
      if (Date.now() > deadline) throw new Error(`${location.pathname} never finished loading`);
    } while (document.querySelector(".htmx-request") || isAwaitingContext());
  }

  const focused = new Map();
  document.addEventListener("focusin", ({ target }) => {
    focused.set(target, focused.get(target) || getComputedStyle(target).outlineStyle !== "none");
  });

  window.checks = {
    settle,

    async unfold() {
      await settle();
      for (const panel of all("details:not(.menu)")) panel.open = true;
      await settle();
    },

    async axe(options, selector) {
      const { violations } = await axe.run(selector ?? document, { ...options, resultTypes: ["violations"], preload: false });
      return violations
        .filter(({ impact }) => impact === "serious" || impact === "critical")
        .map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 140)}`);
    },

    width() {
      const { scrollWidth, clientWidth } = document.documentElement;
      const isOutside = (element) => {
        const { left, right } = element.getBoundingClientRect();
        return left < -1 || right > clientWidth + 1;
      };
      const cutOff = all("dialog[open], .menu[open] > div").filter(isOutside).map((each) => `off screen: ${sketch(each)}`);
      if (scrollWidth <= clientWidth) return cutOff;
      const widest = all("main *").find((each) => isShown(each) && isOutside(each) && !each.parentElement.closest(".scroll"));
      return [`scrolls sideways to ${scrollWidth} px: ${widest && sketch(widest)}`, ...cutOff];
    },

    // What a mouse can use. Rows and radio buttons have their own keys, and a table repeats the map's links.
    controls: () =>
      all("a[href], button, input, select, textarea, summary, [hx-trigger*=click], [data-command]").filter(
        (each) => isShown(each) && !each.matches(":disabled, #rows input, svg a, [type=radio]:not(:checked)"),
      ),
    unreached: () => checks.controls().filter((each) => !focused.has(each)).length,
    stops: () => focused.size,
    keyboard: () =>
      checks.controls().filter((each) => !focused.get(each))
        .map((each) => `${focused.has(each) ? "no focus ring" : "Tab never reaches"}: ${sketch(each)}`),

    markup: () => all("script:not([src]), [onerror]").map((each) => `text became markup: ${sketch(each)}`),

    // Measures where letters are drawn: in a Latin word, the second lies to the right of the first.
    order() {
      const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
      const range = document.createRange();
      const box = (node, at) => (range.setStart(node, at), range.setEnd(node, at + 1), range.getBoundingClientRect());
      const reversed = [];
      while (walker.nextNode()) {
        const node = walker.currentNode;
        for (const word of node.data.matchAll(/[A-Za-z]{3,}/g)) {
          const [first, last] = [box(node, word.index), box(node, word.index + word[0].length - 1)];
          if (first.width && last.width && first.top === last.top && last.left < first.left) reversed.push(word[0]);
        }
      }
      return reversed.length ? [`drawn backwards: ${reversed.slice(0, 8).join(" ")}`] : [];
    },

    text: () => [document.body.textContent, ...all("input, textarea").map((field) => field.value)].join("\n"),
  };
})();
