// The builder. A control with data-path saves its value there; a button or form with data-edit sends that edit.
// The server draws everything, and the page is redrawn after each edit and whenever a colleague makes one.
"use strict";

const TYPING_PAUSE_MS = 700;
const POLL_MS = 3000;
const editor = document.getElementById("editor");
const picker = document.getElementById("picker");
const typedInto = new Map(); // The form behind each edit, to be emptied once the server has it.
let nextPage = null;
let focusOn = null;
let redrawAnyway = false; // A control may differ from the draft, even if the draft's revision is the one on show.

const unsavedAt = (path) => [...editor.querySelectorAll("[data-unsaved]")].filter((control) => Outbox.sets({ op: "set", path }, JSON.parse(control.dataset.path)));
const outbox = new Outbox(editor.dataset.edits, { saved, redraw, changed: showState });

// Reading controls

function valueOf(control) {
  switch (control.dataset.kind) {
    case "switch": return control.checked;
    case "number": return control.value === "" ? null : control.valueAsNumber;
    case "code": return control.value.trim();
    case "menu": return JSON.parse(control.value);
    case "ticks": return [...control.querySelectorAll(":checked")].map((box) => box.value);
    default: return control.value;
  }
}

function save(control, delay) {
  if (control.validity?.badInput) return control.reportValidity();
  const [path, was] = [JSON.parse(control.dataset.path), JSON.parse(control.dataset.was)];
  control.dataset.unsaved = "";
  outbox.add({ op: "set", path, value: valueOf(control), was, name: control.dataset.name }, delay);
}

document.addEventListener("input", ({ target }) => {
  const control = target.closest("[data-path]");
  if (!control) return;
  // Half a number or half a name would mean something else, so those wait until the field is left.
  if (control.dataset.kind === "text") save(control, TYPING_PAUSE_MS);
  else control.dataset.unsaved = "";
  showState();
});

document.addEventListener("change", ({ target }) => {
  const control = target.closest("[data-path]");
  if (control && "unsaved" in control.dataset) save(control, 0);
});

document.addEventListener("focusout", ({ target }) => {
  // A field that was changed and changed back reports no change.
  if (target.matches("[data-unsaved]") && !outbox.holds(JSON.parse(target.dataset.path))) save(target, 0);
});

// Buttons and forms

document.addEventListener("click", async (event) => {
  const button = event.target.closest("button[data-edit]");
  // A double click adds or removes once, but may move or undo twice.
  const edit = button && JSON.parse(button.dataset.edit);
  if (edit && (event.detail < 2 || ["move", "undo"].includes(edit.op))) outbox.add(edit);
  if (event.target.closest("[data-close]")) picker.close();
  const link = event.target.closest("a[href]:not([target], [download])");
  if (link && outbox.waiting.length && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    await outbox.send();
    if (outbox.waiting.length) await outbox.send();
    location.assign(link.href);
  }
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.dataset.edit) return;
  event.preventDefault();
  if ([...typedInto].some(([edit, busy]) => busy === form && outbox.waiting.includes(edit))) return;
  const edit = JSON.parse(form.dataset.edit);
  for (const [name, value] of new FormData(form)) {
    if (name.endsWith("[]")) (edit[name.slice(0, -2)] ??= []).push(value);
    else edit[name] = value;
  }
  Object.assign(edit, JSON.parse(event.submitter?.dataset.with ?? "{}"));
  if ("lines" in edit) form.reset(); // At once, so that the next line can be typed. A refusal shows them again.
  else typedInto.set(edit, form);
  outbox.add(edit);
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !event.shiftKey && !event.isComposing && event.target.name === "lines") {
    event.preventDefault();
    event.target.form.requestSubmit();
  }
});

document.addEventListener("focusout", ({ target }) => {
  if (target.name === "lines" && target.value.trim() && document.hasFocus()) target.form.requestSubmit();
});

document.addEventListener("htmx:afterSwap", () => picker?.open || picker?.showModal());

// Sections are dragged into order in the outline. Their Move buttons do the same by keyboard.

let dragged = null;
document.addEventListener("dragstart", ({ target }) => (dragged = target.closest?.("[data-section]")));
document.addEventListener("dragend", () => (dragged = null));
document.addEventListener("dragover", (event) => dragged && event.target.closest("[data-section]") && event.preventDefault());
document.addEventListener("drop", (event) => {
  const place = event.target.closest("[data-section]");
  if (!dragged || !place) return;
  event.preventDefault();
  outbox.add({ op: "move", path: ["sections", dragged.dataset.section], by: place.dataset.number - dragged.dataset.number });
});

// What the server says

function saved(edit, answer) {
  redrawAnyway = true;
  for (const control of edit.op === "set" ? unsavedAt(edit.path) : []) {
    control.dataset.was = JSON.stringify(edit.value);
    if (JSON.stringify(valueOf(control)) === control.dataset.was) delete control.dataset.unsaved;
  }
  typedInto.get(edit)?.reset();
  if (typedInto.delete(edit)) picker?.close();
  if (answer.page && edit.op === "set") history.replaceState(null, "", answer.page);
  else if (answer.page) nextPage = answer.page;
  else if (edit.op === "add" && !("lines" in edit)) focusOn = answer.made.join(".");
  if (edit.op === "set" && answer.made) followRename(edit.path.slice(0, -1), answer.made);
}

function followRename(from, to) {
  const renamed = (path) => (from.every((step, index) => path[index] === step) ? [...to, ...path.slice(to.length)] : path);
  for (const edit of outbox.waiting) if (edit.path) edit.path = renamed(edit.path);
  for (const element of editor.querySelectorAll("[id]")) {
    if (`${element.id}.`.startsWith(`${from.join(".")}.`)) element.id = to.join(".") + element.id.slice(from.join(".").length);
    if (element.dataset.path) element.dataset.path = JSON.stringify(renamed(JSON.parse(element.dataset.path)));
  }
}

async function redraw() {
  if (nextPage) return location.assign(nextPage);
  const headers = redrawAnyway ? {} : { "Draft-Revision": editor.dataset.revision };
  const response = await fetch(location.href, { headers, redirect: "manual" });
  if (response.status !== 200) return;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (outbox.waiting.length) return;
  const focused = document.activeElement;
  redrawAnyway = false;
  morph(editor, page.getElementById("editor"));
  morph(document.querySelector("h1"), page.querySelector("h1"));
  htmx.process(editor);
  const added = focusOn && document.getElementById(focusOn)?.querySelector("[data-path]");
  if (added) added.focus();
  else if (focused !== document.activeElement && focused.isConnected) focused.focus();
  focusOn = null;
}

let shownRefusals = "";

function showState() {
  const typing = editor.querySelector("[data-unsaved]");
  const stuck = outbox.waiting.length && outbox.failure;
  const state = document.getElementById("save-state");
  const unsaved = outbox.refused.some((refusal) => refusal.edit.op === "set");
  const busy = outbox.waiting.length || nextPage || (outbox.sending && state.textContent === "Saving…");
  const words = stuck ? `Not saved yet. ${outbox.failure}` : unsaved ? "Not saved" : busy ? "Saving…" : typing ? "Editing…" : "Saved";
  if (state.textContent !== words) state.textContent = words;
  state.classList.toggle("trouble", Boolean(stuck || unsaved));
  if (shownRefusals === (shownRefusals = JSON.stringify(outbox.refused))) return;
  document.getElementById("refusals").replaceChildren(...outbox.refused.map(drawRefusal));
  if (picker?.open && outbox.refused.length) {
    picker.querySelector("[role=alert]").textContent = outbox.refused.at(-1).message;
    outbox.dismiss(outbox.refused.at(-1));
  }
}

function drawRefusal(refusal) {
  const { edit } = refusal;
  const card = document.getElementById("refusal").content.cloneNode(true);
  const part = (name) => card.querySelector(`[data-part=${name}]`);
  const quote = (name, value) => {
    if (["string", "number"].includes(typeof value)) part(name).querySelector("q").textContent = value;
    else part(name).remove();
  };
  part("message").textContent = (edit.name ? `${edit.name}: ` : "") + refusal.message;
  quote("theirs", refusal.conflict ? refusal.theirs ?? "" : null);
  quote("mine", edit.lines ?? edit.value);
  part("discard").textContent = refusal.conflict ? "Keep theirs" : edit.op === "set" ? "Discard mine" : "Close";
  part("discard").addEventListener("click", () => {
    if (edit.op === "set") for (const control of unsavedAt(edit.path)) delete control.dataset.unsaved;
    outbox.dismiss(refusal);
    redrawAnyway = true;
    outbox.sendIn(0);
  });
  if (refusal.conflict) {
    part("insist").addEventListener("click", () => outbox.add({ ...edit, tried: false, was: refusal.theirs }));
  } else {
    part("insist").remove();
  }
  return card;
}

addEventListener("beforeunload", (event) => {
  document.activeElement?.blur();
  if (outbox.waiting.length || outbox.refused.some((refusal) => refusal.edit.op === "set")) event.preventDefault();
});

const here = editor.querySelector(".outline li [aria-current]");
here?.closest("ol").scrollTo(0, here.offsetTop - here.closest("ol").clientHeight / 2);
// On a phone the outline is above the panel, where a tap on it would seem to change nothing.
const [outline, panel] = [editor.querySelector(".outline"), editor.querySelector(".panel")];
if (outline && panel.offsetTop > outline.offsetTop + 100 && !location.pathname.endsWith("/build/")) panel.scrollIntoView();
if (!outbox.isEmpty) outbox.sendIn(0);
setInterval(() => document.hidden || outbox.waiting.length || dragged || outbox.send(), POLL_MS);
