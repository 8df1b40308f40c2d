// Draws each <div class="plot" data-plot="ID"> from the figure ({data, layout}) in the json_script with that id,
// at load and after every htmx swap. `drawPlot(element, figure)` draws or updates one from a script.
// Plotly reads tags in labels, so escape users' text where the figure is built.
"use strict";

const plotTemplate = (() => {
  const style = getComputedStyle(document.documentElement);
  const token = (name) => style.getPropertyValue(`--${name}`).trim();
  const axis = {
    gridcolor: token("wash"), linecolor: token("line"), zerolinecolor: token("line"),
    automargin: true, title: { standoff: 10 },
  };
  return {
    layout: {
      font: { family: token("sans"), size: 13, color: token("ink") },
      colorway: [1, 2, 3, 4, 5, 6].map((number) => token(`group-${number}`)),
      paper_bgcolor: "rgba(0,0,0,0)", plot_bgcolor: "rgba(0,0,0,0)",
      margin: { t: 30, r: 15, b: 40, l: 50 },
      legend: { orientation: "h", x: 0, y: 1.02, yanchor: "bottom" },
      xaxis: axis, yaxis: axis,
    },
  };
})();

function drawPlot(element, figure) {
  // A constant uirevision keeps the reader's zoom when the data change.
  const layout = { uirevision: "kept", ...figure.layout, template: plotTemplate };
  return Plotly.react(element, figure.data, layout, {
    responsive: true, displaylogo: false, showSendToCloud: false,
    modeBarButtonsToRemove: ["lasso2d", "select2d", "zoomIn2d", "zoomOut2d", "autoScale2d"],
    toImageButtonOptions: { format: "png", scale: 3 },
  });
}

function drawPlots() {
  for (const element of document.querySelectorAll("[data-plot]")) {
    const source = document.getElementById(element.dataset.plot)?.textContent;
    if (source && source !== element.drawnFrom) {
      element.drawnFrom = source;
      drawPlot(element, JSON.parse(source));
    }
  }
}

document.addEventListener("DOMContentLoaded", drawPlots);
document.addEventListener("htmx:afterSettle", drawPlots);
document.addEventListener("htmx:beforeCleanupElement", (event) => {
  if (event.target.drawnFrom) Plotly.purge(event.target);
});
