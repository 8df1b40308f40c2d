// A file dropped on the zone goes straight to its preview.
"use strict";

const zone = document.querySelector(".dropzone");
zone.addEventListener("dragover", (event) => {
  event.preventDefault();
  zone.classList.add("over");
});
zone.addEventListener("dragleave", () => zone.classList.remove("over"));
zone.addEventListener("drop", (event) => {
  event.preventDefault();
  zone.classList.remove("over");
  if (event.dataTransfer.files.length !== 1) return;
  zone.querySelector("input").files = event.dataTransfer.files;
  zone.closest("form").requestSubmit();
});
