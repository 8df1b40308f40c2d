// Takes a table or a sentence to Word or LaTeX, and a figure to a file.
"use strict";

// Word keeps inline styles only. APA tables have three horizontal rules and no others.
function forWord(block) {
  const copy = block.querySelector("[data-content]").cloneNode(true);
  const rule = "1px solid black";
  for (const table of copy.querySelectorAll("table")) {
    table.style.borderCollapse = "collapse";
    for (const cell of table.querySelectorAll("th, td")) {
      const row = cell.parentElement.rowIndex;
      Object.assign(cell.style, {
        padding: "2pt 6pt", fontWeight: "normal", textAlign: cell.classList.contains("number") ? "right" : "left",
        borderTop: row === 0 ? rule : "none", borderBottom: row === 0 || row === table.rows.length - 1 ? rule : "none",
      });
    }
    const title = document.createElement("p");
    title.appendChild(document.createElement("i")).textContent = block.querySelector("summary").textContent;
    copy.prepend(title);
  }
  return copy.outerHTML;
}

function copyBlock(button) {
  const block = button.closest("[data-latex]");
  const flavours = button.dataset.copyAs === "latex"
    ? { "text/plain": block.dataset.latex }
    : { "text/html": forWord(block), "text/plain": block.querySelector("[data-content]").innerText };
  // Unlike the clipboard API, the copy event also works on plain HTTP and in a saved report.
  document.addEventListener("copy", (event) => {
    event.preventDefault();
    for (const [type, text] of Object.entries(flavours)) event.clipboardData.setData(type, text);
  }, { once: true });
  if (document.execCommand("copy")) {
    button.animate([{ background: "#1c6b45", color: "#fff", offset: 0 }], 1200);
  }
}

function saveFigure(button) {
  const plot = button.closest("figure").querySelector(".plot");
  const format = button.dataset.saveAs;
  const figure = { data: plot.data, layout: { ...plot.layout, paper_bgcolor: "#fff" } };
  const size = { width: Math.max(plot.clientWidth, 640), height: plot.layout.height, scale: format === "png" ? 3 : 1 };
  Plotly.downloadImage(figure, { format, filename: plot.dataset.plot, ...size });
}

document.addEventListener("click", ({ target }) => {
  if (target.dataset?.copyAs) copyBlock(target);
  if (target.dataset?.saveAs) saveFigure(target);
});
