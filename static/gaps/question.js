// The fields of the question that depend on others: a column's cultures, a target's values, a list's word.
"use strict";

function setUpQuestion(form) {
  const { columns, chosen } = JSON.parse(document.getElementById("choices").textContent);
  const column = (name) => columns.find((each) => each.name === name);
  const describe = ([value, count]) => `${value} (${count.toLocaleString("en")})`;
  const byName = (a, b) => a[0].localeCompare(b[0], "en", { numeric: true });
  const { culture, culture_a, culture_b, target, contains } = form.elements;

  function offerCultures(wanted = []) {
    const { values } = column(culture.value);
    [culture_a, culture_b].forEach((select, index) => {
      select.replaceChildren(...[...values].sort(byName).map((each) => new Option(describe(each), each[0])));
      select.value = wanted[index] ?? "";
      if (!select.value) select.value = values[index][0];
    });
  }

  // What says yes; on a scale, its upper part; otherwise the rarer of the two commonest values.
  function likelyYes({ values, kind }) {
    const names = values.map(([value]) => value);
    const plain = names.filter((name) => /^(yes|y|true)$/i.test(name));
    if (plain.length) return plain;
    if (kind !== "number") return [names[1]];
    const numbers = names.map(Number).filter(Number.isFinite);
    return names.filter((name) => Number(name) > (Math.min(...numbers) + Math.max(...numbers)) / 2);
  }

  function offerAnswers(wanted) {
    const profile = column(target.value);
    const isList = profile.kind === "list";
    const ticked = wanted?.length ? wanted : likelyYes(profile);
    document.getElementById("yes").hidden = isList;
    document.getElementById("contains").hidden = !isList;
    contains.required = isList;
    const boxes = (profile.kind === "number" ? [...profile.values].sort(byName) : profile.values).map((each) => {
      const label = document.createElement("label");
      const box = { type: "checkbox", name: "yes", value: each[0], checked: ticked.includes(each[0]) };
      label.append(Object.assign(document.createElement("input"), box), describe(each));
      return label;
    });
    form.querySelector("#yes .ticks").replaceChildren(...boxes);
  }

  offerCultures([chosen.culture_a, chosen.culture_b]);
  offerAnswers(chosen.yes);
  culture.addEventListener("change", () => offerCultures());
  target.addEventListener("change", () => offerAnswers());

  const features = [...form.querySelectorAll("[name=features]")];
  let last = 0;
  features.forEach((box, index) => box.addEventListener("click", (event) => {
    const run = event.shiftKey ? features.slice(Math.min(last, index), Math.max(last, index) + 1) : [];
    for (const other of run) other.checked = box.checked;
    last = index;
  }));

  // The data are checked before the page answers, which takes a moment for a large table.
  const button = form.querySelector(".primary");
  const label = button.textContent;
  form.addEventListener("submit", () => Object.assign(button, { disabled: true, textContent: "Checking the data…" }));
  window.addEventListener("pageshow", () => Object.assign(button, { disabled: false, textContent: label }));
}

const questionForm = document.getElementById("question");
if (questionForm) setUpQuestion(questionForm);
