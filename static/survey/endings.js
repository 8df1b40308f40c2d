// The last page, withdrawal, and a kiosk's return to its first page.
"use strict";

const REDIRECT_SECONDS = { debriefed: 20, plain: 3 };
const KIOSK_IDLE_SECONDS = { answering: 180, ended: 45, asked: 20 };

function startAgain(sitting) {
  sitting.forget();
  location.reload();
}

function creditsOf(credits) {
  const link = (address, text) => (/^https?:\/\//i.test(address) ? el("a", { href: address, target: "_blank", rel: "noopener noreferrer" }, text) : text);
  const items = credits.map((credit) => {
    const parts = [
      (credit.title || credit.source_url) && link(credit.source_url, credit.title || say("source")),
      credit.author,
      credit.licence && link(credit.licence_url, credit.licence),
      ...credit.further_credits.split("\n"),
      credit.altered && say("altered"),
    ];
    return el("li", { dir: "auto" }, parts.filter((part) => part).flatMap((part, index) => (index ? [" · ", part] : [part])));
  });
  return el("details", {}, el("summary", {}, say("credits")), el("ul", { className: "credits" }, items));
}

function wayOut(ending) {
  const seconds = ending.debriefing ? REDIRECT_SECONDS.debriefed : REDIRECT_SECONDS.plain;
  // Someone who has come Back from there wants to read this page.
  const [navigation] = performance.getEntriesByType("navigation");
  const automatic = !navigation || navigation.type !== "back_forward";
  const timer = automatic && setTimeout(() => location.assign(ending.redirect), seconds * 1000);
  const stay = () => {
    clearTimeout(timer);
    note.remove();
  };
  const note = el("p", { className: "hint" }, say("going", { seconds }), " ", button("stay", stay, "quiet"));
  byId("withdraw").addEventListener("click", stay);
  const onward = el("a", { className: "primary", href: ending.redirect }, say("go_on", { site: new URL(ending.redirect).hostname }));
  return el("div", {}, el("div", { className: "actions" }, onward), automatic && note);
}

function withdrawalLink(sitting, ending) {
  if (ending.qr) return el("div", { className: "keep" }, el("p", {}, say("keep_code")), el("img", { src: ending.qr, alt: "QR" }));
  const address = `${location.origin}${settings.withdrawal}?lang=${settings.language}#${sitting.token}`;
  return el("p", { className: "keep" }, say("keep_link"), " ", el("a", { href: address, dir: "ltr" }, address));
}

function presentEnding(sitting, ending) {
  const outcome = ending.outcome in settings.words ? ending.outcome : "closed";
  const stored = sitting.token && sitting.started;
  const preview = settings.mode === "preview";
  // Someone who was turned away is not invited to try other answers.
  const turnedAway = settings.mode === "real" && ["screened_out", "over_quota", "timed_out"].includes(outcome);
  const mayStartAgain = !settings.recruited && settings.status === "open" && !turnedAway;
  presentNotice(
    settings.words[`${outcome}_title`] || say("stopped_title"),
    say(preview && outcome === "complete" ? "banner_preview" : outcome),
    ending.debriefing && prose(ending.debriefing),
    ending.code && el("p", { className: "code" }, say("code"), el("strong", {}, ending.code)),
    ending.redirect && !preview && wayOut(ending),
    ending.credits && ending.credits.length > 0 && creditsOf(ending.credits),
    stored && withdrawalLink(sitting, ending),
    mayStartAgain &&
      el("div", { className: "actions" }, button("again", () => startAgain(sitting), sitting.kiosk ? "primary" : "")),
  );
  byId("main").firstChild.dataset.outcome = outcome;
  byId("withdraw").hidden = !stored;
}

// Resolves to "withdrawn" or "unknown".
async function deleteAnswers(token) {
  const report = await post(settings.withdraw, () => ({ token }), () => setStatus("unreachable"));
  setStatus("");
  return report.withdrawn ? "withdrawn" : "unknown";
}

function askToWithdraw(sitting) {
  const confirm = async () => {
    dialog.close();
    sitting.ending = { outcome: "leaving" };
    presentNotice(say("connecting"));
    await deleteAnswers(sitting.token);
    sitting.forget();
    presentEnding(sitting, (sitting.ending = { outcome: "withdrawn" }));
  };
  const actions = el("div", { className: "actions" }, button("keep", () => dialog.close(), "primary"), button("delete", confirm));
  const dialog = openDialog("ask", say("withdraw_title"), el("h2", {}, say("withdraw_title")), el("p", {}, say("withdraw_text")), actions);
}

function presentWithdrawal() {
  const confirm = async (event) => {
    event.target.disabled = true;
    const outcome = await deleteAnswers(location.hash.slice(1));
    history.replaceState(null, "", location.pathname + location.search);
    presentNotice(say(`${outcome}_title`), say(outcome));
  };
  presentNotice(say("withdraw_title"), say("withdraw_text"), el("div", { className: "actions" }, button("delete", confirm, "primary")));
}

// A kiosk never starts again while it holds answers that the server lacks.
function resetWhenIdle(sitting) {
  let last = performance.now();
  let dialog = null;
  for (const type of ["pointerdown", "keydown"]) addEventListener(type, () => (last = performance.now()), true);
  setInterval(() => {
    const idle = (performance.now() - last) / 1000 - KIOSK_IDLE_SECONDS[sitting.ending ? "ended" : "answering"];
    if (idle < 0 || !(sitting.started || sitting.ending) || (!sitting.ending && sitting.walk().unsent.length)) return;
    if (dialog && dialog.open) return idle > KIOSK_IDLE_SECONDS.asked && startAgain(sitting);
    const stay = el("div", { className: "actions" }, button("still_here", () => dialog.close(), "primary"));
    dialog = openDialog("ask", say("idle_title"), el("h2", {}, say("idle_title")), el("p", {}, say("idle")), stay);
  }, 1000);
}
