// Shows whatever the sitting has come to: the first page, a screen, the wait for the server, or the end.
"use strict";

const GATE_WAIT_MS = 2500; // How long to wait for the server's word after a screen that can turn a person away.
const DOUBLE_TAP = { ms: 400, pixels: 16 };

let sitting = null;
let pictures = null;
let showing = null; // A position, or a word for what else is up.
let gate = null; // {position, until}
let lastTap = null;

function update() {
  if (sitting.ending) {
    if (sitting.ending.outcome === "forgotten") return location.reload();
    if (showing !== "ending" && sitting.ending.outcome !== "leaving") presentEnding(sitting, sitting.ending);
    showing = "ending";
    return;
  }
  if (!sitting.script) return;
  const { position } = sitting.walk();
  if (showing === position || (gate && sitting.saved <= gate.position && performance.now() < gate.until)) return;
  showing = position;
  byId("withdraw").hidden = !sitting.token;
  byId("withdraw").textContent = say("withdraw");
  const steps = sitting.script.steps;
  if (position >= steps.length) {
    // Usually the server answers at once, and the last screen gives way straight to the thanks.
    setTimeout(() => showing === position && presentNotice(say("sending_title"), say("sending")), 300);
    return;
  }
  pictures = pictures || new Pictures(steps);
  const entry = pictures.of(position);
  if (entry.images) return presentScreen(position, entry.images);
  present(el("section", { className: "waiting" }, el("h1", {}, say("loading"))));
  entry.promise.then((images) => showing === position && presentScreen(position, images));
}

function presentScreen(position, images) {
  const { steps, forms } = sitting.script;
  const step = steps[position];
  const form = forms[step.form];
  const { nodes, collect } = buildFields(form);
  const count = say("screen", { number: position + 1, total: steps.length });
  const heading = form.title
    ? [el("p", { className: "count" }, count), el("h1", {}, form.title)]
    : el("h1", { className: "count" }, count);
  const next = el("button", { className: "primary" }, say(position === steps.length - 1 ? "finish" : "next"));
  const refused = sitting.refused === position && el("p", { className: "problem", role: "alert" }, say("refused"));
  const fields = el("fieldset", { className: "fields", role: "none" }, refused, nodes, el("div", { className: "actions" }, next));
  const node = el(
    "form",
    { className: `screen ${form.arrangement}`, noValidate: true, "data-position": position },
    el("div", { className: "heading" }, heading),
    images.length > 0 && buildStage(form, step, images),
    fields,
  );
  let shownAt = null;
  const draft = sitting.draft && sitting.draft.position === position ? sitting.draft.inputs : [];
  const readInputs = restoreInputs(node, draft);
  node.oninput = () => {
    lastTap = null;
    sitting.keepDraft({ position, inputs: readInputs() });
  };
  node.onsubmit = (event) => {
    event.preventDefault();
    const answers = shownAt !== null && showing === position && collect();
    if (!answers) return;
    const now = performance.now();
    fields.disabled = true;
    showing = "answered";
    if (step.gate) {
      gate = { position, until: now + GATE_WAIT_MS };
      setTimeout(update, GATE_WAIT_MS + 10);
    }
    sitting.answer({ position, answers, ms: Math.min(Math.round(now - shownAt), 2 ** 31 - 1) });
    update();
  };
  next.onclick = (event) => (lastTap = event.detail ? event : null);
  Object.assign(byId("progress"), { hidden: false, max: steps.length, value: position });
  present(node);
  // The clock starts with the frame that paints the pictures. A tab in the background has no frames until it is seen.
  requestAnimationFrame(() => {
    shownAt = performance.now();
    setTimeout(() => showing === position && pictures.lookAhead(position, (from) => sitting.after(from)));
  });
}

// The second half of a double tap on Next would otherwise land on the screen that follows.
function ignoreSecondTap(event) {
  if (!lastTap || event.timeStamp - lastTap.timeStamp > DOUBLE_TAP.ms) return;
  if (Math.hypot(event.clientX - lastTap.clientX, event.clientY - lastTap.clientY) > DOUBLE_TAP.pixels) return;
  event.preventDefault();
  event.stopPropagation();
}

function presentWelcome() {
  const form = byId("welcome");
  const { adult, decline } = form.elements;
  const agree = form.querySelector(".primary");
  form.hidden = false;
  agree.onclick = (event) => (lastTap = event.detail ? event : null);
  form.oninput = () => {
    lastTap = null;
    byId("adult-problem").textContent = "";
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    if (adult && !adult.checked) {
      byId("adult-problem").textContent = say("adult_needed");
      return adult.focus();
    }
    agree.disabled = decline.disabled = true;
    sitting.start(Boolean(adult));
  };
  decline.onclick = () => {
    sitting.ending = settings.declined;
    update();
  };
}

if (settings.mode === "withdraw") {
  presentWithdrawal();
} else {
  sitting = settings.mode === "preview" ? new Preview(update) : new Sitting(update);
  addEventListener("click", ignoreSecondTap, true);
  // A page that the browser kept whole through Back and Forward may be out of date, or another person's.
  addEventListener("pageshow", (event) => event.persisted && sitting.kiosk && location.reload());
  byId("withdraw").textContent = say("withdraw");
  byId("withdraw").onclick = () => askToWithdraw(sitting);
  if (sitting.kiosk) resetWhenIdle(sitting);
  if (sitting.started) {
    present(el("section", { className: "waiting" }, el("h1", {}, say("connecting"))));
    sitting.resume();
  } else if (settings.status !== "open") {
    presentNotice(document.title, say(settings.status));
  } else if (settings.mode === "preview" && settings.position !== null) {
    sitting.start();
  } else {
    presentWelcome();
  }
}
