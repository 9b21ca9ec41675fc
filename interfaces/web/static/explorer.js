// What the templates' attributes do. The server makes all the HTML.
//
//   form[data-view]     its controls are parameters of the address, applied when one changes.
//                       The value may instead say "on submit" or "as you type"
//   [data-parameter]    a single such control
//   [data-set]          a button that sets the parameters in its JSON
//   [data-correction]   a cell of a sheet, which is a parameter while it differs from the original
//   a[data-details]     opens its address in the dialog
//   [data-download]     saves that address's file for the present view
//   [data-insert]       types its text into the SQL editor
//   [data-unfolds]      in a part, opens the <details> with that id
//   [data-copy]         copies the command beside it

import { addCompletion } from "./completion.js";
import { changeView, failure, load, loadParts, replacing } from "./parts.js";
import { request } from "./requests.js";

const TYPING_PAUSE_MS = 300;

function on(type, selector, act) {
  document.addEventListener(type, (event) => {
    const target = event.target.closest?.(selector);
    if (target) act(target, event);
  });
}

function showForm(form, options) {
  const values = new FormData(form);
  const changes = { page: null };
  for (const { name } of form.elements) {
    if (name) changes[name] = values.getAll(name).filter((value) => value.trim());
  }
  changeView(changes, options);
}

on("submit", "form[data-view]", (form, event) => {
  event.preventDefault();
  showForm(form, { reload: true });
});
on("change", "form[data-view]:not([data-view='on submit'])", (form) => showForm(form));

let typing;
on("input", "form[data-view='as you type']", (form) => {
  clearTimeout(typing);
  typing = setTimeout(() => showForm(form, { remember: false }), TYPING_PAUSE_MS);
});
on("keydown", "textarea", (area, event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) area.form.requestSubmit();
});

on("change", "[data-parameter]", (control) => {
  changeView({ [control.dataset.parameter]: control.value });
});
on("click", "[data-set]", async (button) => {
  const changes = JSON.parse(button.dataset.set);
  for (const [name, value] of Object.entries(changes)) {
    const control = document.querySelector(`form[data-view] [name="${CSS.escape(name)}"]`);
    if (control) control.value = value ?? "";
  }
  await changeView(changes);
  if (changes.page) document.querySelector(".pager")?.closest(".card").scrollIntoView();
});

function correct(cell) {
  const { correction, original } = cell.dataset;
  const word = cell.value.trim();
  if (replacing() || word === (cell.dataset.sent ?? cell.defaultValue)) return;
  cell.dataset.sent = word;
  changeView({ [correction]: word === original ? null : word });
}

on("focusout", "input[data-correction]", correct);
on("change", "select[data-correction]", correct);
on("keydown", "input[data-correction]", (cell, event) => {
  const step = { ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" }[event.key];
  if (event.isComposing) return;
  if (event.key === "Enter") correct(cell);
  else if (event.key === "Escape") cell.value = cell.dataset.sent ?? cell.defaultValue;
  else if (step) {
    const column = cell.closest("td").cellIndex;
    cell.closest("tbody")[step]?.rows[0].cells[column].querySelector("input")?.select();
  } else return;
  event.preventDefault();
});

on("click", "a[data-details]", (link, event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const [dialog, part] = ["#details", "#details-part"].map((id) => document.querySelector(id));
  const address = link.getAttribute("href");
  if (!dialog.open) {
    part.replaceChildren();
    dialog.showModal();
  }
  document.querySelector("#details-link").href = address;
  load(part, address);
});
on("mousedown", "dialog", (dialog, event) => {
  if (event.target === dialog && event.offsetX < 0) dialog.close(); // beside it, on the backdrop
});

on("click", "[data-download]", async (button) => {
  const { download } = button.dataset;
  const place = button.closest("[data-part]");
  place.querySelector(":scope > .failure")?.remove();
  try {
    const { ok, body } = await request(download + location.search);
    if (ok) {
      const href = URL.createObjectURL(body);
      const name = download.split("/").pop();
      Object.assign(document.createElement("a"), { href, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
      return;
    }
    place.insertAdjacentHTML("afterbegin", await body.text());
  } catch (error) {
    place.prepend(failure(error.message));
  }
  place.firstElementChild.scrollIntoView({ block: "nearest" });
});

on("click", "[data-copy]", async (button) => {
  await navigator.clipboard.writeText(button.previousElementSibling.textContent);
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = "Copy"), 1500);
});
on("click", "[data-insert]", (button) => {
  const editor = document.querySelector("#query");
  editor.setRangeText(button.dataset.insert, editor.selectionStart, editor.selectionEnd, "end");
  editor.focus();
});

function upload(form, files) {
  form.querySelector(".failure")?.remove();
  if (files[0].size > Number(form.dataset.limit)) {
    form.reset();
    form.append(failure(form.dataset.tooLarge));
    return;
  }
  form.elements.file.files = files;
  form.submit();
}

on("change", "form[data-upload]", (form, event) => {
  if (event.target.files?.length) upload(form, event.target.files);
});
on("submit", "form[data-upload]", (form) => (form.elements.file.value = "")); // the text is meant
on("dragover", "form[data-upload]", (form, event) => {
  if (event.dataTransfer.types.includes("Files")) event.preventDefault();
});
on("drop", "form[data-upload]", (form, event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  upload(form, event.dataTransfer.files);
});

// The token is now in a cookie. Keep it out of bookmarks and screenshots.
const address = new URL(location);
if (address.searchParams.has("token")) {
  address.searchParams.delete("token");
  history.replaceState(null, "", address);
}
addEventListener("pageshow", (event) => event.persisted && loadParts());
document.querySelectorAll("input[data-complete]").forEach(addCompletion);
loadParts();
