// Keeps #live current. The page is patched in place, never replaced, so that scroll position, zoom, open tables,
// focus and half-typed filters all stay as the reader left them.
"use strict";

const POLL_MS = 700, BUSY_MS = 2000;
const region = document.getElementById("live");

function patch(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  if (old.dataset.plot && old.dataset.plot === fresh.dataset.plot) return;  // Plotly's to update.
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  patchChildren(old, fresh);
}

function patchChildren(parent, freshParent) {
  const kind = (node) => `${node.nodeName} ${node.id ?? ""} ${node.dataset?.plot ?? ""}`;
  const waiting = new Map();
  for (const node of parent.childNodes) {
    if (!waiting.has(kind(node))) waiting.set(kind(node), []);
    waiting.get(kind(node)).push(node);
  }
  const wanted = [...freshParent.childNodes].map((fresh) => {
    const old = waiting.get(kind(fresh))?.shift();
    if (old) patch(old, fresh);
    return old ?? fresh;
  });
  for (const node of [...waiting.values()].flat()) {
    node.querySelectorAll?.(".js-plotly-plot").forEach((plot) => Plotly.purge(plot));
    node.remove();
  }
  // Moving an element would lose its focus, so text that is in its way moves instead.
  let cursor = parent.firstChild;
  for (const node of wanted) {
    while (node.nodeType === Node.ELEMENT_NODE && cursor && cursor.nodeType !== Node.ELEMENT_NODE) {
      const text = cursor;
      cursor = cursor.nextSibling;
      text.remove();
    }
    if (node === cursor) cursor = cursor.nextSibling;
    else parent.insertBefore(node, cursor);
  }
}

function tell(message) {
  const notice = document.getElementById("connection");
  notice.hidden = !message;
  notice.textContent = message;
}

// Returns how long to wait before the next poll, or nothing if there is no point in one.
async function refresh() {
  const headers = { "If-None-Match": region.dataset.stamp };
  const changed = await fetch(region.dataset.changes, { headers, cache: "no-store" });
  if (changed.status === 304) return POLL_MS;
  const response = await fetch(location.href, { headers: { ...headers, "X-Refresh": "1" }, cache: "no-store" });
  if (response.status === 304) return BUSY_MS;
  if (response.redirected || [403, 404].includes(response.status)) {
    region.replaceChildren();
    return tell("You can no longer see these results. Reload the page to sign in again, or ask for a new link.");
  }
  if (!response.ok) throw new Error(response.statusText);
  const template = document.createElement("template");
  template.innerHTML = await response.text();
  patchChildren(region, template.content);
  region.dataset.stamp = response.headers.get("X-Stamp");
  drawPlots();
  return POLL_MS;
}

async function poll() {
  let wait = POLL_MS;
  try {
    if (!document.hidden) wait = await refresh();
    if (wait) tell("");
  } catch {
    tell("The server can't be reached, so these results may be out of date. Trying again…");
    wait = BUSY_MS;
  }
  if (wait) setTimeout(poll, wait);
}

if (region) setTimeout(poll, POLL_MS);

// A filter that depends on another is cleared with it, before the form sends itself.
const DEPENDANTS = { question: ["object_class", "picture"], object_class: ["picture"], by: ["cut"], cut: [] };
document.addEventListener("change", ({ target }) => {
  const form = target.closest("#filters");
  if (!form || !(target.name in DEPENDANTS)) return;
  for (const name of DEPENDANTS[target.name]) {
    form.querySelectorAll(`[name=${name}]`).forEach((control) => (control.disabled = true));
  }
  const only = form.elements.only;
  if (["by", "cut"].includes(target.name) && only?.value.startsWith(form.dataset.by + "=")) only.value = "";
}, { capture: true });
// Going back restores the page as it was left, with those controls still off.
addEventListener("pageshow", (event) => event.persisted && location.reload());
