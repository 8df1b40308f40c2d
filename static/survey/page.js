// What all parts of the participant's page share: its settings, its words, and ways to draw and to talk to the server.
"use strict";

const settings = JSON.parse(document.getElementById("settings").textContent);
const byId = (id) => document.getElementById(id);
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

function say(key, values = {}) {
  return settings.words[key].replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

// Children that are strings become text nodes, so that nobody's text is ever read as markup.
function el(tag, properties = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("aria-") || name.startsWith("data-") || name === "role") node.setAttribute(name, value);
    else node[name] = value;
  }
  node.append(...children.flat().filter((child) => child));
  return node;
}

// The server renders Markdown with raw HTML turned off.
const prose = (html) => el("div", { className: "prose", innerHTML: html });
const button = (word, onclick, className = "") => el("button", { type: "button", className, onclick }, say(word));

function present(node) {
  byId("main").replaceChildren(node);
  scrollTo(0, 0);
  const heading = node.querySelector("h1");
  heading.tabIndex = -1;
  // A preview in a frame must not take the keyboard from the page around it.
  if (window.top === window || document.hasFocus()) heading.focus({ preventScroll: true });
}

function presentNotice(title, text, ...more) {
  byId("progress").hidden = true;
  present(el("section", { className: "sheet" }, el("h1", {}, title), text && el("p", { className: "lead" }, text), ...more));
}

function setStatus(word) {
  const text = word ? say(word) : "";
  if (byId("status").textContent !== text) byId("status").textContent = text;
}

function openDialog(className, label, ...children) {
  const dialog = el("dialog", { className, "aria-label": label, onclose: () => dialog.remove() }, ...children);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

// Waits longer after each failure, but not once the device is back on line.
function backOff(failures) {
  return new Promise((resolve) => {
    const go = () => {
      removeEventListener("online", go);
      resolve();
    };
    addEventListener("online", go);
    setTimeout(go, Math.min(5000, 250 * 2 ** failures) * (0.5 + Math.random() / 2));
  });
}

// Tries until the server itself has answered. A proxy's error page or a hotel's sign-in page is not an answer.
async function post(url, makeBody, onFailure) {
  for (let failures = 0; ; failures++) {
    const timeout = new AbortController();
    const timer = setTimeout(() => timeout.abort(), 20000 + 10000 * failures);
    try {
      const response = await fetch(url, {
        method: "POST",
        credentials: "same-origin",
        headers: { "Content-Type": "application/json" },
        body: JSON.stringify(makeBody()),
        signal: timeout.signal,
      });
      const reply = await response.json();
      const refused = response.status < 500 && response.status !== 429 && reply.error && reply.error.code;
      if (refused || (response.ok && ("position" in reply || reply.withdrawn))) return reply;
    } catch (error) {
      // Tried again below.
    } finally {
      clearTimeout(timer);
    }
    onFailure();
    await backOff(failures);
  }
}
