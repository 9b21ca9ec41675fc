// The parts of a page. Each `data-part` is fetched with the page's own query, which holds the view.

import { request } from "./requests.js";

const loading = new WeakMap();
let isReplacing = false;
let shownQuery;

// Back and Forward change the forms as well as the parts.
addEventListener("popstate", () => location.search === shownQuery || location.reload());

/** Whether a part is being replaced. Its controls then lose the focus without the user's doing. */
export const replacing = () => isReplacing;

/** Replace a part's content, and keep the focus, any half-typed word, and what is unfolded. */
function replace(part, html) {
  const active = part.contains(document.activeElement) ? document.activeElement : null;
  const unfolded = [...part.querySelectorAll("details[open][id]")].map((one) => one.id);
  const scrolled = [...part.querySelectorAll(".scroll")].map((one) => one.scrollLeft);
  isReplacing = true;
  part.innerHTML = html;
  isReplacing = false;
  for (const hint of part.querySelectorAll("[data-unfolds]")) unfolded.push(hint.dataset.unfolds);
  for (const id of unfolded) document.getElementById(id)?.setAttribute("open", "");
  part.querySelectorAll(".scroll").forEach((one, at) => (one.scrollLeft = scrolled[at] ?? 0));
  const successor = active?.id && document.getElementById(active.id);
  if (!successor) return;
  successor.focus({ preventScroll: true });
  if (active.matches("input")) {
    if (active.value !== active.defaultValue) successor.value = active.value;
    successor.setSelectionRange(active.selectionStart, active.selectionEnd);
  }
}

/** Return an element that shows a message of the script's own. */
export function failure(message) {
  const box = Object.assign(document.createElement("p"), { className: "failure", role: "alert" });
  box.textContent = message;
  return box;
}

/** Fill a part from an address. A newer request for the same part takes the older one's place. */
export async function load(part, address, earlier) {
  loading.get(part)?.abort();
  const controller = new AbortController();
  const isLatest = () => loading.get(part) === controller;
  loading.set(part, controller);
  part.ariaBusy = "true";
  try {
    await earlier;
    if (!isLatest()) return;
    const html = await (await request(address, controller)).body.text();
    if (isLatest()) replace(part, html);
  } catch (error) {
    if (!isLatest()) return;
    const box = failure(`${error.message} `);
    const again = Object.assign(document.createElement("button"), { textContent: "Try again" });
    again.addEventListener("click", () => load(part, address));
    box.append(again);
    part.replaceChildren(box);
  } finally {
    if (isLatest()) part.ariaBusy = "false";
  }
}

/** Fill every part for the page's address. The first is the main result, so the others wait. */
export function loadParts() {
  const word = new URLSearchParams(location.search).get("word");
  if (word && location.pathname === "/word") document.title = `${word} · themafit`;
  shownQuery = location.search;
  let first;
  for (const part of document.querySelectorAll("[data-part]")) {
    const loaded = load(part, part.dataset.part + location.search, first);
    first ??= loaded;
  }
  return first;
}

/** Set parameters of the address, and show that view. A value is text, a list, or null for none. */
export function changeView(changes, { remember = true, reload = false } = {}) {
  const query = new URLSearchParams(location.search);
  const before = query.toString();
  for (const [name, value] of Object.entries(changes)) {
    const values = [value ?? []].flat().map(String);
    if (JSON.stringify(values) === JSON.stringify(query.getAll(name))) continue;
    query.delete(name);
    for (const one of values) query.append(name, one);
  }
  if (query.toString() !== before) {
    history[remember ? "pushState" : "replaceState"](null, "", `${location.pathname}?${query}`);
  } else if (!reload) {
    return Promise.resolve();
  }
  return loadParts();
}
