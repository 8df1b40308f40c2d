// Makes a part of the page look like a freshly drawn copy, while keeping focus, scroll and whatever is being typed.
"use strict";

const signature = (node) => `${node.nodeName}#${node.id || `.${node.getAttribute?.("class") ?? ""}`}`;

function morph(old, fresh) {
  // A frame would load again, and an unsaved control holds words that exist nowhere else.
  if (old.nodeName === "IFRAME" || "unsaved" in old.dataset) return;
  const bound = old.closest("[data-path]");
  const { value, checked } = fresh;
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    if (name === "open" || old.getAttribute(name) === fresh.getAttribute(name)) continue;
    if (fresh.hasAttribute(name)) old.setAttribute(name, fresh.getAttribute(name));
    else old.removeAttribute(name);
  }
  if (old.nodeName !== "TEXTAREA" && (old.children.length || !old.isEqualNode(fresh))) morphChildren(old, fresh);
  if (!bound || !old.matches("input, textarea, select")) return;
  if (old.type === "checkbox") old.checked = checked;
  else if (old.value !== value) old.value = value;
}

function morphChildren(old, fresh) {
  const spare = new Map();
  for (const element of old.children) {
    if (!spare.has(signature(element))) spare.set(signature(element), []);
    spare.get(signature(element)).push(element);
  }
  const pairs = [...fresh.childNodes].map((node) => [spare.get(signature(node))?.shift(), node]);
  const staying = new Set(pairs.map(([kept]) => kept));
  for (const node of [...old.childNodes]) if (!staying.has(node)) node.remove();
  let cursor = old.firstChild;
  for (const [kept, node] of pairs) {
    if (kept && kept === cursor) cursor = cursor.nextSibling;
    else old.insertBefore(kept ?? node, cursor);
    if (kept) morph(kept, node);
  }
}
