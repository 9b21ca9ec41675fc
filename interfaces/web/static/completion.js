// Offer the index's words under an input, as an ARIA combobox.

/** `data-complete` holds the part of speech, or nothing for any. */
export function addCompletion(input, number) {
  const list = document.createElement("ul");
  Object.assign(list, { id: `words-${number}`, role: "listbox", className: "words", hidden: true });
  Object.assign(input, { role: "combobox", ariaAutoComplete: "list", ariaExpanded: "false" });
  input.setAttribute("aria-controls", list.id);
  input.ariaLabel ??= input.labels[0].textContent;
  input.after(list);
  let chosen = -1;
  let asked = 0;

  function highlight(at) {
    chosen = at;
    [...list.children].forEach((option, place) => (option.ariaSelected = String(place === at)));
    input.setAttribute("aria-activedescendant", list.children[at]?.id ?? "");
  }

  function show(words) {
    asked += 1; // an answer that is still on its way is out of date
    list.replaceChildren(
      ...words.map((word, at) => {
        const option = document.createElement("li");
        const detail = document.createElement("small");
        Object.assign(option, { id: `${list.id}-${at}`, role: "option" });
        option.dataset.value = word.value;
        detail.textContent = word.detail;
        option.append(word.label, detail);
        return option;
      }),
    );
    list.hidden = !words.length;
    input.ariaExpanded = String(words.length > 0);
    highlight(-1);
  }

  function accept(option) {
    if (option) input.value = option.dataset.value;
    show([]);
    input.form.requestSubmit();
  }

  input.addEventListener("input", async () => {
    const query = new URLSearchParams({ start: input.value, pos: input.dataset.complete });
    if (!input.value.trim()) return show([]);
    const turn = ++asked;
    const words = await fetch(`/complete?${query}`).then((reply) => reply.json()).catch(() => []);
    if (turn === asked) show(words);
  });
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const count = list.children.length;
    if (event.isComposing) return;
    if (step && count) highlight(chosen < 0 && step < 0 ? count - 1 : (chosen + step + count) % count);
    else if (event.key === "Enter") accept(list.children[chosen]);
    else if (event.key === "Escape") show([]);
    else return;
    event.preventDefault();
  });
  input.addEventListener("blur", () => show([]));
  list.addEventListener("mousedown", (event) => {
    event.preventDefault(); // the input keeps the focus
    accept(event.target.closest("li"));
  });
}
