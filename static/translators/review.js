// The review page: one translation at a time under a before/after slider, judged by key or by button.
"use strict";

(() => {
  const part = (id) => document.getElementById(id);
  const slides = JSON.parse(part("slides").textContent);
  const frames = [...document.querySelectorAll(".film button")];
  const BADGES = { accepted: "success", rejected: "error", undecided: "" };
  const history = [];
  let current = Math.max(0, slides.findIndex((slide) => slide.verdict === "undecided"));
  // Verdicts are sent one after another, so that the last one given is the one that stays.
  let saving = Promise.resolve();
  let unsent = 0;

  function show(index) {
    current = Math.min(Math.max(index, 0), slides.length - 1);
    const slide = slides[current];
    part("before").src = slide.before;
    part("after").src = slide.view;
    part("full").href = slide.full;
    part("caption").textContent = `${current + 1} of ${slides.length}: ${slide.name}, ${slide.direction}`;
    part("credit").textContent = slide.credit && `Ornament after ${slide.credit}.`;
    part("verdict").textContent = slide.verdict;
    part("verdict").className = `badge ${BADGES[slide.verdict]}`;
    frames.forEach((frame, other) => {
      frame.dataset.state = slides[other].verdict;
      frame.setAttribute("aria-current", other === current);
    });
    const count = (verdict) => slides.filter((other) => other.verdict === verdict).length;
    if (part("tally")) part("tally").textContent = Object.keys(BADGES).map((name) => `${count(name)} ${name}`).join(", ");
    for (const button of document.querySelectorAll("[data-needs]")) button.disabled = !count(button.dataset.needs);
    for (const next of slides.slice(current + 1, current + 3)) {
      for (const source of [next.before, next.view]) new Image().src = source;
    }
  }

  function save(index, verdict) {
    const slide = slides[index];
    const before = slide.verdict;
    slide.verdict = verdict;
    unsent += 1;
    saving = saving.then(async () => {
      const request = { method: "POST", headers: csrfHeaders(), body: new URLSearchParams({ verdict }), keepalive: true };
      const response = await fetch(slide.judge, request).catch(() => null);
      unsent -= 1;
      if (response?.status === 204) return;
      part("unsaved").hidden = false;
      slide.verdict = before;
      show(index);
    });
  }

  function judge(verdict) {
    if (!("mayJudge" in part("review").dataset)) return;
    part("unsaved").hidden = true;
    history.push([current, slides[current].verdict]);
    save(current, verdict);
    show(current + 1);
  }

  function undo() {
    if (!history.length) return;
    const [index, verdict] = history.pop();
    save(index, verdict);
    show(index);
  }

  function split(percent) {
    part("divider").value = percent;
    document.querySelector(".compare").style.setProperty("--split", `${percent}%`);
  }

  const KEYS = {
    a: () => judge("accepted"),
    r: () => judge("rejected"),
    u: undo,
    f: () => split(part("divider").value > 0 ? 0 : 100),
    arrowleft: () => show(current - 1),
    arrowright: () => show(current + 1),
  };
  document.addEventListener("keydown", (event) => {
    const key = event.key.toLowerCase();
    const typing = event.target.matches("select, input:not([type=range])");
    const sliding = event.target.matches("#divider:focus-visible") && key.startsWith("arrow");
    if (!KEYS[key] || typing || sliding || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    KEYS[key]();
  });
  document.addEventListener("submit", async (event) => {
    if (!unsent) return;
    event.preventDefault();
    await saving;
    if (part("unsaved").hidden) event.target.requestSubmit(event.submitter);
  });
  part("divider").addEventListener("input", (event) => split(event.target.value));
  // After a drag, the arrow keys move between pictures again.
  part("divider").addEventListener("pointerup", (event) => event.target.blur());
  frames.forEach((frame, index) => frame.addEventListener("click", () => show(index)));
  for (const button of document.querySelectorAll("[data-verdict]")) {
    button.addEventListener("click", () => judge(button.dataset.verdict));
  }
  show(current);
})();
