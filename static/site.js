// Small behaviours that any member's page may ask for:
//   data-confirm="Question" on a form or a button, data-copy="ID" on a button, data-autosubmit on a form.
"use strict";

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

document.addEventListener("change", (event) => {
  if (event.target.form && "autosubmit" in event.target.form.dataset) event.target.form.requestSubmit();
});

document.addEventListener("click", (event) => {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (!menu.contains(event.target)) menu.open = false;
  }
  const button = event.target.closest("[data-copy]");
  if (button) copyFrom(document.getElementById(button.dataset.copy), button);
});

// A table that is wider than the screen can then be scrolled by keyboard.
for (const moment of ["load", "resize", "htmx:afterSettle"]) {
  addEventListener(moment, () => {
    for (const box of document.querySelectorAll(".scroll")) if (box.scrollWidth > box.clientWidth) box.tabIndex = 0;
  });
}

async function copyFrom(source, button) {
  if (source.select) source.select();
  else getSelection().selectAllChildren(source);
  // The clipboard API is absent on plain HTTP, as on a lab's own network.
  if (navigator.clipboard) await navigator.clipboard.writeText(source.value ?? source.textContent);
  else document.execCommand("copy");
  button.dataset.label ??= button.textContent;
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = button.dataset.label), 1500);
}

// For scripts that post with fetch: `headers: csrfHeaders()`.
function csrfHeaders() {
  return JSON.parse(document.body.getAttribute("hx-headers"));
}
