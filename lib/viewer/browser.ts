/** What runs in the page. Each function is embedded as source, so it may use nothing from outside itself. */

/** Finds text in every block, ignoring case and how white space is broken. It paints matches and edits no text. */
export function search(): void {
  /** Every live range slows a change to the page, so only this many are painted on each side of the current match. */
  const PAINTED = 500;
  const form = document.querySelector("form") as HTMLFormElement;
  const input = form.querySelector("input") as HTMLInputElement;
  const status = form.querySelector("output") as HTMLOutputElement;
  const panes = [...document.querySelectorAll("pre")].map((pre) => {
    pre.normalize();
    const badge = document.querySelector(`a[href="#${pre.closest("article")?.id}"] b`) as HTMLElement;
    return { pre, badge, text: pre.textContent ?? "" };
  });
  type Match = { pre: HTMLElement; start: number; end: number };
  let matches: Match[] = [];
  let current = 0;

  function rangeOf({ pre, start, end }: Match): Range {
    const range = new Range();
    range.setStart(pre.firstChild as Node, start);
    range.setEnd(pre.firstChild as Node, end);
    return range;
  }

  function reveal(match: Match): void {
    const { pre } = match;
    pre.closest("article")?.scrollIntoView();
    const top = (): number => rangeOf(match).getBoundingClientRect().top;
    pre.scrollTop += top() - pre.getBoundingClientRect().top - pre.clientHeight / 3;
    if (top() > innerHeight * 0.8) scrollBy(0, top() - innerHeight / 2);
  }

  function show(step: number): void {
    current = (current + step + matches.length) % matches.length || 0;
    const match = matches[current];
    status.value = match ? `${current + 1} of ${matches.length}` : input.value.trim() && "No match";
    if (match) reveal(match);
    const near = matches.slice(Math.max(0, current - PAINTED), current + PAINTED);
    CSS.highlights.set("match", new Highlight(...near.map(rangeOf)));
    CSS.highlights.set("current", new Highlight(...(match ? [rangeOf(match)] : [])));
  }

  input.addEventListener("input", () => {
    const query = input.value.trim();
    const pattern = new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, "\\s+"), "giu");
    matches = [];
    for (const { pre, badge, text } of panes) {
      const before = matches.length;
      for (const found of query ? text.matchAll(pattern) : []) {
        matches.push({ pre, start: found.index, end: found.index + found[0].length });
      }
      badge.textContent = String(matches.length - before || "");
    }
    current = 0;
    show(0);
  });
  input.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    show(event.shiftKey ? -1 : 1);
  });
  for (const button of form.querySelectorAll("button")) {
    button.addEventListener("click", () => show(Number(button.value)));
  }
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === input) return;
    event.preventDefault();
    input.focus();
    input.select();
  });
}

/** Colours the label that opens each entry of a transcript, without touching its text. */
export function tint(): void {
  const [user, other] = [new Highlight(), new Highlight()];
  for (const pre of document.querySelectorAll("pre")) {
    pre.normalize();
    const text = pre.firstChild as Node;
    for (const { 0: label, index } of (pre.textContent ?? "").matchAll(/(?<![^\n])¶[^:\n]{1,40}:/g)) {
      const bounds = { startContainer: text, startOffset: index, endContainer: text, endOffset: index + label.length };
      (label.endsWith(" user:") ? user : other).add(new StaticRange(bounds));
    }
  }
  user.priority = other.priority = -1;
  CSS.highlights.set("user", user).set("label", other);
}

/** Shows a clicked image pixel for pixel, and enlarged on each further click. */
export function magnify(): void {
  const dialog = document.querySelector("dialog") as HTMLDialogElement;
  const stage = dialog.querySelector(".stage") as HTMLElement;
  const caption = dialog.querySelector("h3") as HTMLElement;
  dialog.querySelector("button")?.addEventListener("click", () => dialog.close());
  for (const sheet of document.querySelectorAll(".sheet")) {
    sheet.addEventListener("click", () => {
      const image = sheet.querySelector("img")?.cloneNode() as HTMLImageElement;
      const width = Number(image.getAttribute("width"));
      let scale = 1;
      const draw = (): void => {
        image.style.width = `${width * scale}px`;
        caption.textContent = `${image.alt} at ${scale}×`;
      };
      image.addEventListener("click", ({ offsetX, offsetY, clientX, clientY }) => {
        const before = scale;
        scale = (scale % 3) + 1;
        draw();
        // Keeps the clicked spot under the pointer.
        const { left, top } = image.getBoundingClientRect();
        stage.scrollBy(left + (offsetX * scale) / before - clientX, top + (offsetY * scale) / before - clientY);
      });
      draw();
      stage.replaceChildren(image);
      dialog.showModal();
    });
  }
}

/** Marks the link of the block that is at the top of the window. */
export function follow(): void {
  const observer = new IntersectionObserver(
    (entries) => {
      const id = entries.findLast(({ isIntersecting }) => isIntersecting)?.target.id;
      if (id === undefined) return;
      for (const link of document.querySelectorAll("nav a")) {
        link.ariaCurrent = link.getAttribute("href") === `#${id}` ? "true" : null;
      }
    },
    { rootMargin: "-12% 0px -86% 0px" },
  );
  for (const card of document.querySelectorAll(".card")) observer.observe(card);
}
