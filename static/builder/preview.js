// Shrinks a preview's frame to the room that it has, so that the page inside is laid out at the device's true width.
"use strict";

const fitting = new ResizeObserver((entries) => {
  for (const { target, contentRect } of entries) {
    const width = parseFloat(getComputedStyle(target).getPropertyValue("--width"));
    document.documentElement.style.setProperty("--preview-scale", Math.min(1, contentRect.width / width));
  }
});
document.querySelectorAll(".device").forEach((device) => fitting.observe(device));
