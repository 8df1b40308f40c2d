// A run's sample grid, with a slider over its checkpoints, and its losses. Both follow the run while it trains.
"use strict";

(() => {
  const samples = document.getElementById("samples");
  const slider = samples.querySelector("input");
  const losses = document.getElementById("losses");
  const { url } = document.getElementById("run").dataset;
  let checks = [];
  let following = true;

  function showCheck() {
    const check = checks[slider.value];
    const caption = `Step ${check.step}${check.best ? ", the best" : ""}: ${Math.round(100 * check.closed)}% of the KID gap ` +
      `closed and ${check.structure.toFixed(2)} of the structure kept, on training pictures.`;
    samples.querySelector("img").src = check.grid;
    samples.querySelector("figcaption").textContent = caption;
    slider.setAttribute("aria-valuetext", `step ${check.step}`);
  }

  function show(run) {
    losses.hidden = !run.losses.data.length;
    if (!losses.hidden) drawPlot(losses.querySelector(".plot"), run.losses);
    if (run.checks.length === checks.length) return;
    checks = run.checks;
    samples.hidden = false;
    document.getElementById("no-samples").hidden = true;
    slider.max = checks.length - 1;
    slider.hidden = checks.length < 2;
    if (following) slider.value = url ? slider.max : checks.findIndex((check) => check.best);
    showCheck();
  }

  async function poll() {
    try {
      const response = await fetch(url);
      if (response.ok) show(await response.json());
    } catch {
      // The server is restarting. The progress bar says so, and the next poll tries again.
    }
    setTimeout(poll, 3000);
  }

  slider.addEventListener("input", () => {
    following = slider.value === slider.max;
    showCheck();
  });
  show(JSON.parse(document.getElementById("run-so-far").textContent));
  if (url) setTimeout(poll, 3000);
})();
