// Runs inside each page. Every check gives a list of complaints.
(() => {
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const isShown = (element) => element.checkVisibility({ visibilityProperty: true });
  const sketch = (element) => element.outerHTML.replace(/\s+/g, " ").slice(0, 140);

  const focused = new Map();
  document.addEventListener("focusin", ({ target }) => {
    focused.set(target, focused.get(target) || getComputedStyle(target).outlineStyle !== "none");
  });

  window.checks = {
    async unfold() {
      await settle();
      await unfold(all("details:not(.menu, [open])"));
    },

    // The same page in the language now chosen, for a third of the cost of loading it and axe again.
    // False if it has a script of its own, which only loading runs.
    async redraw() {
      if (document.querySelector("script:not([src*='htmx'], [src$='core/forms.js'])")) return false;
      const { documentElement, body } = new DOMParser().parseFromString(await (await fetch(location)).text(), "text/html");
      Object.assign(document.documentElement, { lang: documentElement.lang, dir: documentElement.dir });
      document.body.replaceWith(body);
      window.htmx?.process(body);
      await checks.unfold();
      return true;
    },

    // Each rule has a fixed impact, so those whose findings would be dropped are not run.
    async axe(only, selector) {
      if (!window.axe) loadAxe();
      const isGrave = ({ enabled, impact, tags }) =>
        enabled && ["serious", "critical"].includes(impact) && !tags.some((tag) => axe._audit.tagExclude.includes(tag));
      const runOnly = only ?? axe._audit.rules.filter(isGrave).map(({ id }) => id);
      const { violations } = await axe.run(selector ?? document, { runOnly, resultTypes: ["violations"], preload: false });
      return violations.map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 140)}`);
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
    controls: (within) =>
      all("a[href], button, input, select, textarea, summary, [hx-trigger*=click], [data-command]", document.querySelector(within)).filter(
        (each) => isShown(each) && !each.matches(":disabled, #rows input, svg a, [type=radio]:not(:checked)"),
      ),
    tabbing: (within) => [checks.controls(within).filter((each) => !focused.has(each)).length, focused.size],
    keyboard: (within) =>
      checks.controls(within).filter((each) => !focused.get(each))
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
