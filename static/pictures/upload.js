// Sends dropped or chosen files to the API in small batches, and follows the job that unpacks a ZIP.
"use strict";

const BATCH_FILES = 24;
const BATCH_BYTES = 24 * 1024 ** 2;
const CLUTTER = /(^|\/)(\.|__MACOSX\/|thumbs\.db$|desktop\.ini$)/i;

const form = document.getElementById("upload");
const meter = document.getElementById("upload-progress");
const outcome = document.getElementById("upload-report");
const waiting = [];
let current = null;

for (const input of form.querySelectorAll("[type=file]")) {
  input.addEventListener("change", () => {
    upload([...input.files].map((file) => ({ file, path: file.webkitRelativePath || file.name })));
    input.value = "";
  });
}
form.addEventListener("submit", (event) => event.preventDefault());
document.addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files") || event.target.id === "manifest") return;
  event.preventDefault();
  form.classList.add("over");
});
document.addEventListener("dragleave", () => form.classList.remove("over"));
document.addEventListener("drop", async (event) => {
  if (!form.classList.contains("over")) return;
  event.preventDefault();
  form.classList.remove("over");
  const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
  const found = items.map((item) => {
    const entry = item.webkitGetAsEntry();
    return entry ? filesBelow(entry) : { file: item.getAsFile(), path: item.getAsFile().name };
  });
  upload((await Promise.all(found)).flat());
});
meter.querySelector("button").addEventListener("click", () => {
  waiting.length = 0;
  current.cancelled = true;
  current.abort();
});
addEventListener("beforeunload", (event) => current?.sending && event.preventDefault());

async function filesBelow(entry) {
  if (entry.isFile) return [{ file: await new Promise((got) => entry.file(got)), path: entry.fullPath.slice(1) }];
  const reader = entry.createReader();
  const files = [];
  // A reader gives a hundred entries at a time.
  for (let entries; (entries = await new Promise((got) => reader.readEntries(got))).length; ) {
    for (const child of entries) files.push(...(await filesBelow(child)));
  }
  return files;
}

async function upload(files) {
  const labels = [...new FormData(form)];
  for (const item of files) if (!CLUTTER.test(item.path)) waiting.push({ ...item, labels });
  if (current) return;
  current = { started: performance.now(), sent: 0, abort() {} };
  const total = { added: 0, duplicates: 0, refused: [] };
  const count = (report) => {
    total.added += report.added.length;
    total.duplicates += report.duplicates.length;
    total.refused.push(...report.refused.map((refusal) => refusal.reason));
  };
  outcome.hidden = true;
  meter.hidden = false;
  while (waiting.length) {
    const batch = nextBatch();
    try {
      const report = await send(batch);
      count(report);
      for (const job of report.jobs) count(await follow(job));
    } catch (error) {
      if (!current.cancelled) total.refused.push(...batch.map(({ path }) => `${path}: ${error.message}`));
    }
  }
  conclude(total);
}

function nextBatch() {
  const batch = [waiting.shift()];
  const fits = (item) => item.labels === batch[0].labels && bytesOf([...batch, item]) <= BATCH_BYTES;
  while (waiting.length && batch.length < BATCH_FILES && fits(waiting[0])) batch.push(waiting.shift());
  return batch;
}

function bytesOf(items) {
  return items.reduce((sum, { file }) => sum + file.size, 0);
}

function send(batch) {
  const body = new FormData();
  for (const [name, value] of batch[0].labels) body.append(name, value);
  for (const { file, path } of batch) {
    body.append("files", file);
    body.append("paths", path);
  }
  const request = new XMLHttpRequest();
  request.open("POST", form.action);
  request.responseType = "json";
  for (const header of Object.entries(csrfHeaders())) request.setRequestHeader(...header);
  const tell = (share) => {
    const done = current.sent + share * bytesOf(batch);
    const fraction = done / (current.sent + bytesOf(batch) + bytesOf(waiting) || 1);
    const seconds = (performance.now() - current.started) / 1000;
    const left = seconds > 2 && fraction > 0 ? (seconds * (1 - fraction)) / fraction : null;
    show(`Uploading: ${waiting.length + batch.length} to go`, fraction, left);
  };
  request.upload.onprogress = (event) => tell(event.loaded / event.total);
  tell(0);
  current.abort = () => request.abort();
  current.sending = true;
  return new Promise((resolve, reject) => {
    request.onloadend = () => {
      current.sent += bytesOf(batch);
      current.sending = false;
      if (request.status === 200) resolve(request.response);
      else reject(new Error(request.response?.error?.message ?? "it did not arrive. Add it again."));
    };
    request.send(body);
  });
}

async function follow(job) {
  const address = `${form.dataset.jobs}${job.id}/`;
  current.abort = () => fetch(`${address}cancel/`, { method: "POST", headers: csrfHeaders() });
  while (job.state === "queued" || job.state === "running") {
    show(job.message || "Waiting for a worker to unpack the ZIP", job.fraction, job.seconds_left);
    await new Promise((resume) => setTimeout(resume, 500));
    job = await (await fetch(address)).json();
  }
  if (job.state !== "done") throw new Error(job.error?.message ?? (job.error || "it was cancelled."));
  return job.result;
}

function show(message, fraction, seconds) {
  const left = seconds < 90 ? `${Math.ceil(seconds)} s` : `${Math.round(seconds / 60)} min`;
  meter.querySelector("span").textContent = seconds ? `${message} · about ${left} left` : message;
  meter.querySelector("progress").value = fraction;
}

function conclude({ added, duplicates, refused }) {
  const parts = [`${added} added`];
  if (duplicates) parts.push(`${duplicates} already here`);
  if (refused.length) parts.push(`${refused.length} refused`);
  outcome.querySelector("p").textContent = `${current.cancelled ? "Cancelled. " : ""}${parts.join(", ")}.`;
  const lines = refused.map((reason) => Object.assign(document.createElement("li"), { textContent: reason }));
  outcome.querySelector("ul").replaceChildren(...lines);
  outcome.className = `notice ${refused.length ? "warning" : "success"}`;
  outcome.hidden = false;
  meter.hidden = true;
  current = null;
  htmx.trigger(document.body, "uploaded");
}
