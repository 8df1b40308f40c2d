// One room: its outlines to add, correct and reject, and its two versions to compare.
const root = document.getElementById("room");
const [editor, marks, list, advice, problem, zoomOut, newClass] =
  ["editor", "marks", "pieces", "advice", "problem", "zoom-out", "new-class"].map((id) => document.getElementById(id));
const pieces = new Map(JSON.parse(document.getElementById("pieces-data").textContent).map((piece) => [piece.id, piece]));
const width = Number(root.dataset.width), height = Number(root.dataset.height), editable = "editable" in root.dataset;
const POLL_MS = 60, DRAG_PIXELS = 6, MUCH_INPAINTED = 0.25;
let correcting = null, drag = null, pendingClick = null, saving = Promise.resolve();

async function call(address, method = "GET", body = undefined) {
  const headers = { ...csrfHeaders(), "Content-Type": "application/json" };
  const response = await fetch(address, { method, headers, body: JSON.stringify(body) });
  const answer = response.status === 204 ? null : await response.json();
  if (!response.ok) throw new Error(answer.error.message);
  return answer;
}

const addressOf = (id) => root.dataset.objectApi.replace("/0/", `/${id}/`);

// Saves go one at a time. `changes` is given the piece as the earlier ones left it.
function save(id, changes) {
  saving = saving.then(async () => {
    const piece = await (id ? call(addressOf(id), "PATCH", changes(pieces.get(id))) : call(`${root.dataset.api}objects/`, "POST", changes()));
    problem.hidden = true;
    document.getElementById("draw").classList.add("primary");
    document.getElementById("keep")?.setAttribute("disabled", "");
    follow(piece).catch(complain);
  }).catch(complain);
}

async function follow(piece) {
  pieces.set(piece.id, piece);
  pendingClick = null;
  draw();
  for (let polls = 0; piece.tracing && pieces.get(piece.id) === piece; polls++) {
    await new Promise((resume) => setTimeout(resume, polls < 40 ? POLL_MS : 500));
    const latest = await call(addressOf(piece.id));
    if (!latest.tracing && pieces.get(piece.id) === piece) return follow(latest);
  }
}

function complain(error) {
  problem.textContent = error instanceof TypeError ? "The server could not be reached, so that was not saved." : error.message;
  problem.hidden = false;
  pendingClick = null;
  draw();
}

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

function mark(tag, attributes) {
  const made = document.createElementNS(editor.namespaceURI, tag);
  for (const attribute of Object.entries(attributes)) made.setAttribute(...attribute);
  return marks.appendChild(made);
}

function bounds(piece) {
  const points = (piece.path.match(/\d+,\d+/g) ?? ["0,0"]).map((pair) => pair.split(",").map(Number));
  const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
  const [x, y] = [Math.min(...xs), Math.min(...ys)];
  return { x, y, width: Math.max(...xs) - x, height: Math.max(...ys) - y };
}

function drawMarks() {
  marks.replaceChildren();
  const pixel = 1 / (editor.getScreenCTM()?.a || 1);
  const shown = [...pieces.values()].map((piece, index) => ({ piece, number: index + 1, box: bounds(piece) }))
    .filter(({ piece }) => piece.state !== "rejected" && piece.path)
    .sort((a, b) => b.box.width * b.box.height - a.box.width * a.box.height); // Small ones on top, where they can be clicked.
  for (const { piece, number, box } of shown) {
    const look = piece.state === "kept" && !piece.object_class ? "in-front" : piece.state;
    mark("path", { d: piece.path, class: `${look} ${piece.id === correcting ? "chosen" : ""}`, "data-id": piece.id });
    mark("text", { x: box.x + box.width / 2 - 4 * pixel, y: box.y + 16 * pixel, "font-size": 14 * pixel }).textContent = number;
  }
  const waiting = [...pieces.values()].filter((piece) => piece.tracing || piece.id === correcting);
  for (const [cx, cy, on] of [...waiting.flatMap((piece) => piece.clicks), ...(pendingClick ? [pendingClick] : [])]) {
    mark("circle", { cx, cy, r: 5 * pixel, class: on ? "on" : "off" });
  }
  if (drag?.box) mark("rect", { x: drag.box[0], y: drag.box[1], width: drag.box[2] - drag.box[0], height: drag.box[3] - drag.box[1] });
}

function listItem(piece, index) {
  const change = (changes) => save(piece.id, typeof changes === "function" ? changes : () => changes);
  const button = (label, onclick, look = "quiet") => element("button", { className: `small ${look}`, id: `${piece.id}-${label}`, onclick }, label);
  const name = `${index + 1}. ${piece.object_class || "stays in front"}`, kept = piece.state === "kept";
  const item = element("li", { className: `${piece.state} ${piece.id === correcting ? "chosen" : ""}`, ariaBusy: piece.tracing });
  const head = element("div", { className: "row" });
  if (editable && kept) {
    const select = Object.assign(newClass.cloneNode(true), { id: `${piece.id}-class`, value: piece.object_class, ariaLabel: `Object ${index + 1} is` });
    select.onchange = () => change({ object_class: select.value });
    head.append(element("strong", {}, `${index + 1}.`), select);
  } else head.append(element("strong", {}, name), kept ? "" : element("span", { className: "badge" }, piece.state));
  if (piece.path && piece.state !== "rejected") head.append(button("Zoom", () => zoom(bounds(piece))));
  if (editable && !kept) head.append(button(piece.state === "suggested" ? "Accept" : "Restore", () => change({ state: "kept" }), ""));
  if (editable && piece.state !== "rejected") head.append(button("Reject", () => (correct(null), change({ state: "rejected" })), "quiet danger"));
  item.append(head);
  const help = (text, look = "") => item.append(element("p", { className: `help ${look}` }, text));
  if (piece.tracing) help("Outlining…");
  else if (kept && piece.problem) help(piece.problem, "errorlist");
  else if (kept && piece.real_name) {
    const warning = piece.inpainted > MUCH_INPAINTED ? " That much may show: check it, or try another." : "";
    help(`The control pastes ${piece.real_name} and inpaints ${Math.round(100 * piece.inpainted)}% of the old object.${warning}`);
  }
  if (editable && kept) {
    const chosen = piece.id === correcting;
    item.append(element("div", { className: "row" },
      button(chosen ? "Done" : "Correct", () => correct(chosen ? null : piece.id), ""),
      chosen && piece.clicks.length > (piece.box ? 0 : 1) && button("Undo click", () => change(({ clicks }) => ({ clicks: clicks.slice(0, -1) }))),
      !chosen && piece.object_class && button("Other pattern", () => change(({ variant }) => ({ variant: variant + 1 }))),
      !chosen && piece.real_name && button("Other paste", () => change(({ real_variant }) => ({ real_variant: real_variant + 1 }))),
    ));
  }
  return item;
}

function draw() {
  const focused = list.contains(document.activeElement) && document.activeElement.id;
  list.replaceChildren(...[...pieces.values()].map(listItem));
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  advice.textContent = !editable ? "" : correcting
    ? "Click what is missing to add it, or what is too much to take it away. A box starts afresh. Esc ends."
    : "Click an object or drag a box round it to add it. Click an outline to correct it, or a dashed one to accept it.";
  drawMarks();
}

function correct(id) {
  correcting = id;
  if (id) showView("outlines");
  draw();
}

function showView(name) {
  for (const tab of root.querySelectorAll("button[data-view]")) tab.toggleAttribute("aria-current", false);
  root.querySelector(`button[data-view=${name}]`).setAttribute("aria-current", "true");
  for (const panel of root.querySelectorAll("[data-panel]")) panel.hidden = panel.dataset.panel !== name;
  drawMarks();
}

function zoom(box) {
  const share = box ? Math.min(1, 1.6 * Math.max(box.width / width, box.height / height, 0.04)) : 1;
  const start = (centre, whole) => Math.max(0, Math.min(centre - (share * whole) / 2, (1 - share) * whole));
  const corner = box ? [start(box.x + box.width / 2, width), start(box.y + box.height / 2, height)] : [0, 0];
  for (const canvas of root.querySelectorAll(".canvas")) {
    canvas.setAttribute("viewBox", [...corner, share * width, share * height].join(" "));
    const image = canvas.querySelector("image");
    for (const attribute of Object.entries({ width, height, preserveAspectRatio: "none" })) image.setAttribute(...attribute);
    if (box) image.setAttribute("href", image.dataset.large);
  }
  zoomOut.hidden = share === 1;
  drawMarks();
}

function pointOf(event) {
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(editor.getScreenCTM().inverse());
  return [Math.floor(x), Math.floor(y)];
}

function click([x, y]) {
  if (x < 0 || y < 0 || x >= width || y >= height) return;
  const under = [...marks.querySelectorAll("path")].filter((path) => path.isPointInFill(new DOMPoint(x, y))).map((path) => Number(path.dataset.id));
  const top = pieces.get(under.at(-1));
  const inFront = !newClass.value && top?.object_class; // Such a thing is often inside another's outline.
  if (!correcting && top && !inFront) return top.state === "kept" ? correct(top.id) : save(top.id, () => ({ state: "kept" }));
  const point = (pendingClick = [x, y, Number(!under.includes(correcting))]);
  if (correcting) save(correcting, ({ clicks }) => ({ clicks: [...clicks, point] }));
  else save(null, () => ({ object_class: newClass.value, clicks: [point] }));
}

if (editable) {
  call(`${root.dataset.api}warm-up/`, "POST").catch(complain);
  editor.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    editor.setPointerCapture(event.pointerId);
    drag = { from: pointOf(event), x: event.clientX, y: event.clientY };
  });
  editor.addEventListener("pointermove", (event) => {
    if (!drag || Math.hypot(event.clientX - drag.x, event.clientY - drag.y) < DRAG_PIXELS) return;
    const to = pointOf(event);
    drag.box = [Math.min, Math.max].flatMap((edge) => [0, 1].map((axis) => edge(drag.from[axis], to[axis])));
    drawMarks();
  });
  editor.addEventListener("pointerup", () => {
    if (!drag) return;
    const { from, box } = drag, fresh = correcting ? { clicks: [] } : { object_class: newClass.value };
    if (box) save(correcting, () => ({ ...fresh, box }));
    else click(from);
    drag = null;
    drawMarks();
  });
  // Drawing starts only once every change has been saved.
  document.getElementById("draw").addEventListener("click", (event) => {
    event.preventDefault();
    saving.then(() => event.target.form.requestSubmit(event.target));
  });
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.closest("select")) return;
  if (event.key === "Escape") correct(null);
  else if (/^[ar]$/i.test(event.key)) document.querySelector(`[data-key=${event.key.toLowerCase()}]`)?.click();
});
for (const tab of root.querySelectorAll("button[data-view]")) tab.onclick = () => showView(tab.dataset.view);
document.getElementById("wipe").oninput = (event) => root.style.setProperty("--wipe", `${event.target.value}%`);
zoomOut.onclick = () => zoom(null);
addEventListener("resize", drawMarks);

root.style.setProperty("--shape", `${width} / ${height}`);
zoom(null);
showView(root.dataset.view);
draw();
for (const piece of pieces.values()) if (piece.tracing) follow(piece).catch(complain);
