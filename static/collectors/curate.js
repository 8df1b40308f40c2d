// The curation grid. Only the rows in view exist in the page, so 5,000 pictures scroll like 50.
const root = document.getElementById("curate");
const [grid, tally, problem, nothing, enlarged] = ["tiles", "tally", "problem", "nothing", "enlarged"].map((id) => document.getElementById(id));
const button = (name) => root.querySelector(`[data-do="${name}"]`);
const editable = "editable" in root.dataset;
const TILE = 165, CAPTION = 24, SPARE_ROWS = 3;

let pictures = new Map(), duplicates = [], undoable = 0;
let mode = "odd", alike = [], order = [], groupOf = new Map();
let cursor = 0, anchor = 0, columns = 1, width = TILE, news = "";
const marked = new Set(), gone = new Set(), tiles = new Map();
let requests = Promise.resolve();

async function call(path, body) {
  const post = { method: "POST", headers: { ...csrfHeaders(), "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(root.dataset.api + path, body ? post : {});
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error.message);
  problem.hidden = true;
  return answer;
}

// One at a time and in order, so that an undo never overtakes its removal.
function inTurn(task) {
  requests = requests.then(task).catch((error) => {
    problem.textContent = error instanceof TypeError ? "The server could not be reached, so that was not saved." : error.message;
    problem.hidden = false;
  });
}

async function load() {
  const overview = await call("");
  pictures = new Map(overview.pictures.map((picture) => [picture.id, picture]));
  ({ duplicates, undoable } = overview);
  arrange();
  return overview;
}

const present = (id) => pictures.has(id) && !gone.has(id);
const groups = () => duplicates.map((group) => group.filter(present)).filter((group) => group.length > 1);
const imageUrl = (picture, size) => root.dataset.image.replace("HASH", picture.sha256).replace("SIZE", size);
const describe = (picture) => `${picture.title || picture.name} · ${picture.width} × ${picture.height}`;
const count = (n) => `${n.toLocaleString("en")} picture${n === 1 ? "" : "s"}`;

function arrange() {
  const found = groups();
  groupOf = new Map(found.flatMap((group, index) => group.map((id) => [id, { group, number: index + 1 }])));
  const ranked = [...pictures.keys()].filter(present);
  if (mode === "duplicates") order = found.flat();
  else if (mode === "like") order = alike.filter(present);
  else order = [...new Set(ranked.flatMap((id) => groupOf.get(id)?.group ?? id))];
  cursor = anchor = Math.max(0, Math.min(cursor, order.length - 1));
  document.getElementById("duplicate-count").textContent = `(${found.length})`;
  for (const name of ["odd", "duplicates", "like"]) button(name).setAttribute("aria-pressed", mode === name);
  if (editable) {
    button("spare").hidden = mode !== "duplicates" || !found.length;
    button("undo").disabled = !undoable;
  }
  nothing.hidden = order.length > 0;
  nothing.textContent = mode === "duplicates" ? "No near-duplicates are left." : "This set has no pictures.";
  tally.dataset.total = ranked.length;
  draw();
}

function makeTile(picture) {
  const tile = Object.assign(document.createElement("div"), { className: "tile", id: `tile-${picture.id}`, role: "option" });
  tile.append(
    Object.assign(new Image(), { src: imageUrl(picture, "thumbnail"), alt: "", className: "stage", decoding: "async", draggable: false }),
    Object.assign(document.createElement("span"), { className: "caption", textContent: describe(picture) }),
    Object.assign(document.createElement("span"), { className: "badge warning" }),
  );
  return grid.appendChild(tile);
}

function draw() {
  const { top, width: across } = grid.getBoundingClientRect();
  columns = Math.max(2, Math.floor(across / TILE));
  width = across / columns;
  const height = width + CAPTION;
  grid.style.height = `${Math.ceil(order.length / columns) * height}px`;
  const first = Math.max(0, Math.floor(-top / height) - SPARE_ROWS) * columns;
  const shown = order.slice(first, Math.max(0, Math.ceil((innerHeight - top) / height) + SPARE_ROWS) * columns);
  for (const [id, tile] of tiles) {
    if (!shown.includes(id)) tile.remove(), tiles.delete(id);
  }
  shown.forEach((id, offset) => {
    if (!tiles.has(id)) tiles.set(id, makeTile(pictures.get(id)));
    const tile = tiles.get(id), index = first + offset, twins = groupOf.get(id);
    tile.style.cssText = `width:${width}px;height:${height}px;translate:${(index % columns) * width}px ${Math.floor(index / columns) * height}px`;
    tile.dataset.index = index;
    tile.classList.toggle("current", index === cursor);
    Object.assign(tile, { ariaSelected: marked.has(id), ariaPosInSet: index + 1, ariaSetSize: order.length });
    Object.assign(tile.lastChild, { hidden: !twins, textContent: twins ? `Group ${twins.number}` : "" });
  });
  if (tiles.has(order[cursor])) grid.setAttribute("aria-activedescendant", `tile-${order[cursor]}`);
  else grid.removeAttribute("aria-activedescendant");
  const text = [count(Number(tally.dataset.total ?? 0)), marked.size && `${marked.size} marked`, news].filter(Boolean).join(" · ");
  if (tally.textContent !== text) tally.textContent = text;
  if (enlarged.open) fillEnlarged();
}

function moveTo(index, extend) {
  cursor = Math.max(0, Math.min(index, order.length - 1));
  if (extend) {
    marked.clear();
    for (const id of order.slice(Math.min(anchor, cursor), Math.max(anchor, cursor) + 1)) marked.add(id);
  } else anchor = cursor;
  const top = grid.getBoundingClientRect().top + Math.floor(cursor / columns) * (width + CAPTION);
  const above = top - root.querySelector(".toolbar").offsetHeight, below = top + width + CAPTION - innerHeight;
  scrollBy(0, above < 0 ? above : Math.max(below, 0));
  draw();
}

function show(name) {
  [mode, news] = [name, ""];
  marked.clear();
  arrange();
  moveTo(0);
}

function remove(ids) {
  if (!editable || !ids.length) return;
  cursor = Math.max(0, order.findIndex((id) => ids.includes(id)));
  ids.forEach((id) => gone.add(id));
  marked.clear();
  undoable += 1;
  news = `Removed ${count(ids.length)}`;
  arrange();
  inTurn(() => call("remove/", { pictures: ids }).catch((error) => {
    ids.forEach((id) => gone.delete(id));
    [undoable, news] = [undoable - 1, ""];
    arrange();
    throw error;
  }));
}

function fillEnlarged() {
  const picture = pictures.get(order[cursor]);
  if (!picture) return enlarged.close();
  Object.assign(enlarged.firstChild, { src: imageUrl(picture, "view"), alt: picture.title || picture.name });
  enlarged.lastChild.textContent = describe(picture);
}

const actions = {
  odd: () => show("odd"),
  duplicates: () => show("duplicates"),
  like: (id = order[cursor]) => id && inTurn(async () => {
    alike = (await call(`like/${id}/`)).pictures;
    show("like");
  }),
  remove: () => remove(marked.size ? [...marked] : order.slice(cursor, cursor + 1)),
  spare: () => remove(groups().flatMap((group) => group.slice(1))),
  undo: () => editable && undoable && inTurn(async () => {
    const back = (await call("undo/", {})).pictures;
    back.forEach((id) => gone.delete(id));
    news = `Put back ${count(back.length)}`;
    undoable -= 1;
    if (back.every((id) => pictures.has(id))) arrange();
    else await load();
    if (order.includes(back[0])) moveTo(order.indexOf(back[0]));
  }),
  mark: () => (order.length && (marked.delete(order[cursor]) || marked.add(order[cursor])), draw()),
  clear: () => (marked.clear(), draw()),
  enlarge: () => (enlarged.open ? enlarged.close() : (enlarged.showModal(), fillEnlarged())),
};
const KEYS = { x: "remove", delete: "remove", backspace: "remove", u: "undo", m: "like", " ": "mark", enter: "enlarge", escape: "clear" };

document.addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase(), held = event.ctrlKey || event.metaKey;
  if (!root.contains(event.target) && event.target !== document.body) return;
  if (event.altKey || (event.target.closest("button") && [" ", "enter"].includes(key)) || (key === "escape" && enlarged.open)) return;
  const page = columns * Math.floor(innerHeight / (width + CAPTION));
  const step = { arrowleft: -1, arrowright: 1, arrowup: -columns, arrowdown: columns, pageup: -page, pagedown: page, home: -Infinity, end: Infinity }[key];
  const action = held ? key === "z" && "undo" : KEYS[key];
  if (step && !held) moveTo(cursor + step, event.shiftKey);
  else if (action) actions[action]();
  else return;
  event.preventDefault();
});

root.addEventListener("click", (event) => {
  const tile = event.target.closest(".tile"), pressed = event.target.closest("[data-do]");
  if (event.target.closest("dialog")) enlarged.close();
  else if (pressed) actions[pressed.dataset.do](), grid.focus({ preventScroll: true });
  else if (tile) {
    moveTo(Number(tile.dataset.index), event.shiftKey);
    if (!event.shiftKey) actions.mark();
  }
});
grid.addEventListener("dblclick", () => actions.enlarge());
addEventListener("scroll", draw, { passive: true });
addEventListener("resize", draw);
document.body.addEventListener("job-ended", () => inTurn(async () => {
  if ((await load()).job?.state === "done") document.getElementById("ranking").hidden = true;
}));

inTurn(async () => {
  const { unranked, job } = await load();
  grid.focus({ preventScroll: true });
  if (editable && unranked && (!job || job.state === "done")) {
    const started = await call("rank/", {});
    htmx.ajax("GET", `${root.dataset.progress.replace("/0/", `/${started.id}/`)}?in_place`, "#ranking");
  }
});
