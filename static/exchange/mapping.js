// The sheet on which a mapping is corrected. It edits the mapping that the server sent, and posts it back whole.
"use strict";

const state = JSON.parse(document.getElementById("state").textContent);
const form = document.getElementById("mapping");
const rows = [...form.querySelectorAll("tbody tr")];
const byId = (id) => document.getElementById(id);
const columnOf = (row) => state.mapping.columns[row.dataset.place];
const inputOf = (row, field) => row.querySelector(`[data-field="${field}"]`);
const picked = () => rows.filter((row) => !row.hidden && row.querySelector("[data-pick]").checked);

const LISTS = ["answers", "no_answer"];
const OF_PICTURE = ["picture", "group", "object_class", "other_picture", "other_group"];

function show(row, field, value) {
  const input = inputOf(row, field);
  if (!input) return;
  columnOf(row)[field] = value;
  input.value = LISTS.includes(field) ? value.join(" | ") : value;
  if (field === "use") row.dataset.use = value;
}

function set(row, field, text) {
  const column = columnOf(row);
  if (!inputOf(row, field)) return;
  show(row, field, LISTS.includes(field) ? text.split("|").map((part) => part.trim()).filter(Boolean) : text.trim());
  Object.assign(column, { note: "", check: false });
  if (["use", "question", "no_answer"].includes(field)) row.classList.add("opened");
  if (field === "target") {
    if (text in state.uses) show(row, "use", state.uses[text]);
    if (column.use !== "pair") show(row, "answers", []);
  } else if (field === "use") {
    if (state.uses[column.target] !== text) show(row, "target", "");
    if (!column.answers.length && !column.target) show(row, "answers", state.options[row.dataset.place]);
  } else if (OF_PICTURE.includes(field)) {
    show(row, "target", ""); // The server matches it again, by what was typed.
  }
}

// Columns that ask about the same picture, or the same pair, have the same key.
function pictureKey(row) {
  const { use, picture, other_picture } = columnOf(row);
  return picture && ["rating", "pair"].includes(use) ? JSON.stringify([use, picture, use === "pair" && other_picture]) : row;
}

// The values repeat as needed. What is said of a picture takes one value for all of that picture's columns.
function fill(targets, field, values, { repeat = true } = {}) {
  const keys = new Map(rows.map((row) => [row, OF_PICTURE.includes(field) ? pictureKey(row) : row]));
  const order = [...new Set(targets.map((row) => keys.get(row)))];
  const chosen = new Map(order.slice(0, repeat ? undefined : values.length).map((key, at) => [key, values[at % values.length]]));
  for (const row of rows) if (chosen.has(keys.get(row))) set(row, field, chosen.get(keys.get(row)));
}

function pattern(text) {
  return text.split(",").flatMap((part) => {
    const [, value, times] = part.match(/^(.*?)(?:\s*[*×]\s*(\d{1,4}))?\s*$/);
    return Array(Number(times ?? 1) || 1).fill(value);
  });
}

function countPicked() {
  const count = picked().length;
  byId("fill").disabled = !count;
  byId("fill").textContent = count ? `Fill ${count} selected` : "Fill selected";
}

form.addEventListener("change", ({ target }) => {
  const { field, setting, reload } = target.dataset;
  const row = target.closest("tr");
  if (field && field.includes("picture")) set(row, field, target.value);
  else if (field) fill([row], field, [target.value]);
  else if (setting === "day_first") state.mapping.day_first = target.value ? target.value === "true" : null;
  else if (setting) state.mapping[setting] = target.type === "checkbox" ? target.checked : target.value;
  else if (reload !== undefined) form.requestSubmit();
});

form.addEventListener("paste", (event) => {
  const { field } = event.target.dataset;
  const lines = event.clipboardData.getData("text").trimEnd().split(/\r?\n/);
  if (lines.length < 2 || !(field || event.target.id === "fill-values")) return;
  event.preventDefault();
  if (!field) event.target.value = lines.join(", ");
  else {
    const below = rows.slice(event.target.closest("tr").dataset.place);
    fill(below.filter((row) => inputOf(row, field)?.offsetParent), field, lines, { repeat: false });
  }
});

let lastPicked = null;
form.addEventListener("click", ({ target, shiftKey }) => {
  let range = [];
  if ("more" in target.dataset) return target.closest("tr").classList.toggle("opened");
  if (target.id === "pick-all") range = rows;
  else if ("pick" in target.dataset) {
    const place = Number(target.closest("tr").dataset.place);
    if (shiftKey && lastPicked !== null) range = rows.slice(Math.min(place, lastPicked), Math.max(place, lastPicked) + 1);
    lastPicked = place;
  } else return;
  for (const row of range) if (!row.hidden) row.querySelector("[data-pick]").checked = target.checked;
  countPicked();
});

byId("filter").addEventListener("input", ({ target }) => {
  const wanted = target.value.trim().toLowerCase();
  for (const row of rows) {
    row.hidden = !`${columnOf(row).title} ${inputOf(row, "use").selectedOptions[0].text}`.toLowerCase().includes(wanted);
    row.querySelector("[data-pick]").checked = false;
  }
  byId("pick-all").checked = false;
  countPicked();
});

byId("fill-field").addEventListener("change", ({ target }) => {
  byId("fill-use").hidden = target.value !== "use";
  byId("fill-values").hidden = target.value === "use";
});

byId("fill").addEventListener("click", () => {
  const field = byId("fill-field").value;
  const text = byId(field === "use" ? "fill-use" : "fill-values").value;
  fill(picked(), field, OF_PICTURE.includes(field) ? pattern(text) : [text]);
});

form.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !["filter", "fill-values"].includes(event.target.id)) return;
  event.preventDefault();
  if (event.target.id === "fill-values") byId("fill").click();
});

form.addEventListener("submit", (event) => {
  // Whoever presses Import has had the guesses in front of them.
  if (event.submitter?.name === "import") for (const column of state.mapping.columns) column.check = false;
  form.elements.mapping.value = JSON.stringify(state.mapping);
  form.querySelector("[name=import]").textContent = event.submitter?.name === "import" ? "Importing…" : "Checking…";
});

for (const input of form.querySelectorAll("[data-setting]")) {
  const value = state.mapping[input.dataset.setting];
  if (input.type === "checkbox") input.checked = value;
  else input.value = value ?? "";
}
