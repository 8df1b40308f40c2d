// Keeps the monitor's figures current, leaving open rows open and the reader's place where it is.
"use strict";

const REFRESH_MS = 2000;

async function refresh() {
  const started = performance.now();
  try {
    if (!document.hidden) {
      const page = new DOMParser().parseFromString(await (await fetch(location.href)).text(), "text/html");
      if (document.activeElement.nodeName !== "SELECT") morph(document.getElementById("live"), page.getElementById("live"));
      morph(document.querySelector("h1"), page.querySelector("h1"));
      document.getElementById("stale").hidden = true;
    }
  } catch {
    document.getElementById("stale").hidden = false;
  }
  // A large study is asked less often, so that watching it never slows its participants.
  setTimeout(refresh, Math.min(30_000, Math.max(REFRESH_MS, 5 * (performance.now() - started))));
}

setTimeout(refresh, REFRESH_MS);
