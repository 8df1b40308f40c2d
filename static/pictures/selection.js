// Ticking pictures. The listeners are on the document, since the gallery is replaced after an upload.
"use strict";

let lastTicked = null;

document.addEventListener("click", (event) => {
  const box = event.target;
  const form = box.form;
  if (form?.id !== "selection" || box.type !== "checkbox") return;
  const boxes = [...form.querySelectorAll("[name=picture]")];
  const everything = form.elements.everything;
  if (box === everything) {
    for (const each of boxes) each.checked = box.checked;
  } else {
    everything.checked = false;
    if (event.shiftKey && boxes.includes(lastTicked)) {
      const [from, to] = [boxes.indexOf(lastTicked), boxes.indexOf(box)].sort((a, b) => a - b);
      for (const each of boxes.slice(from, to + 1)) each.checked = box.checked;
    }
    lastTicked = box;
  }
  const count = everything.checked ? Number(everything.value) : boxes.filter((each) => each.checked).length;
  form.querySelector("[data-count]").textContent = `${count} selected`;
  form.querySelector("fieldset").hidden = !count;
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches("#selection [name=target]")) {
    event.preventDefault();
    event.target.form.requestSubmit(event.target.nextElementSibling);
  }
});
