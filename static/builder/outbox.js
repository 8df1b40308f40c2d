// Edits on their way to the server, in order. They outlive a reload, and none is dropped unless its author says so.
"use strict";

class Outbox {
  // `listener` has saved(edit, answer), redraw() and changed().
  constructor(address, listener) {
    Object.assign(this, { address, listener, sending: null, failure: "" });
    let kept = null;
    try { kept = JSON.parse(sessionStorage.getItem(address)); } catch { /* With storage blocked, leaving warns instead. */ }
    this.waiting = kept?.waiting ?? [];
    this.refused = kept?.refused ?? [];
  }

  get isEmpty() {
    return !this.waiting.length && !this.refused.length;
  }

  holds(path) {
    return [...this.waiting, ...this.refused.map((refusal) => refusal.edit)].some((edit) => Outbox.sets(edit, path));
  }

  static sets(edit, path) {
    return edit.op === "set" && JSON.stringify(edit.path) === JSON.stringify(path);
  }

  // Waits `delay` ms for more typing.
  add(edit, delay = 0) {
    const last = this.waiting.at(-1);
    edit.token = `e${crypto.getRandomValues(new Uint32Array(3)).join("-")}`;
    if (edit.op === "set" && last && !last.tried && Outbox.sets(last, edit.path)) this.waiting.pop();
    this.waiting.push(edit);
    this.remember();
    this.sendIn(delay);
  }

  dismiss(refusal) {
    this.refused = this.refused.filter((other) => other !== refusal);
    this.remember();
  }

  sendIn(delay) {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.send(), delay);
  }

  send() {
    this.sending ??= this.sendAll().finally(() => {
      this.sending = null;
      if (this.waiting.length) this.sendIn(this.failure ? 2000 : 300);
      this.listener.changed();
    });
    return this.sending;
  }

  async sendAll() {
    try {
      while (this.waiting.length) await this.sendFirst();
      await this.listener.redraw();
      this.failure = "";
    } catch (error) {
      this.failure = error.cause === "told" ? error.message : "The server can't be reached. Trying again…";
    }
  }

  async sendFirst() {
    const first = this.waiting[0];
    // Its answer may get lost, so from now on it must stay as it is, and later typing follows it.
    first.tried = true;
    const { tried, name, ...edit } = first;
    // Signing in again, in another tab, replaces the token that this page came with.
    const token = document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1];
    const headers = token ? { "X-CSRFToken": token } : csrfHeaders();
    const response = await fetch(this.address, { method: "POST", headers, body: JSON.stringify(edit), redirect: "manual" });
    if (!response.headers.get("Content-Type")?.includes("json")) {
      if (response.status >= 500) throw new Error("The server failed to save. Trying again…", { cause: "told" });
      throw new Error("You are signed out, or may no longer edit this study. Sign in in another tab.", { cause: "told" });
    }
    const answer = await response.json();
    this.waiting.shift();
    // A refusal stays in view for as long as it holds words that were typed.
    this.refused = this.refused.filter(({ edit: old }) => old.lines || (old.op === "set" && !Outbox.sets(old, edit.op === "set" && edit.path)));
    if (response.ok) {
      for (const later of this.waiting) if (edit.op === "set" && Outbox.sets(later, edit.path)) later.was = edit.value;
      this.listener.saved(first, answer);
    } else {
      this.refused.push({ edit: first, conflict: response.status === 409 && edit.op === "set", ...answer });
    }
    this.remember();
  }

  remember() {
    try {
      sessionStorage.setItem(this.address, JSON.stringify({ waiting: this.waiting, refused: this.refused }));
    } catch { /* As above. */ }
    this.listener.changed();
  }
}
