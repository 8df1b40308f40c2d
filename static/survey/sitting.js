// A person's answers on their way to the server. One leaves the device's memory only once the server has it on disk.
"use strict";

const MAX_SCREENS = 200; // in one request
const MAX_CHARACTERS = 150000;

// Keeps small values across reloads: in storage, which tabs share, and in this tab's history entry, which works
// where storage is blocked. A kiosk uses neither, but the tab's own storage, and so leaves nothing in its history.
class Memory {
  constructor(prefix, kiosk) {
    this.prefix = `${prefix}:`;
    this.kiosk = kiosk;
    this.values = (!kiosk && history.state && history.state[this.prefix]) || {};
    this.durable = !kiosk;
    this.use((storage) => {
      for (const key of Object.keys(storage)) {
        if (key.startsWith(this.prefix)) this.values[key.slice(this.prefix.length)] = JSON.parse(storage.getItem(key));
      }
    });
  }

  use(action) {
    try {
      action(this.kiosk ? sessionStorage : localStorage);
    } catch (error) {
      this.durable = false;
    }
  }

  // Each value has a key of its own, so that two tabs never overwrite each other's answers.
  set(changes) {
    for (const [name, value] of Object.entries(changes)) {
      const key = this.prefix + name;
      if (value === null) delete this.values[name];
      else this.values[name] = value;
      this.use((storage) => (value === null ? storage.removeItem(key) : storage.setItem(key, JSON.stringify(value))));
    }
    try {
      if (!this.kiosk && !this.durable) history.replaceState({ [this.prefix]: this.values }, "");
    } catch (error) {
      // Browsers limit how often this may be called. The warning before leaving remains.
    }
  }

  clear() {
    this.set(Object.fromEntries(Object.keys(this.values).map((name) => [name, null])));
  }

  watch(onValue) {
    addEventListener("storage", ({ key, newValue }) => {
      if (!key || !key.startsWith(this.prefix) || !newValue) return;
      this.values[key.slice(this.prefix.length)] = JSON.parse(newValue);
      onValue(key.slice(this.prefix.length));
    });
  }
}

// The path through a script. The server works out the same path from the same answers, and has the last word.
class Path {
  constructor(onChange) {
    this.onChange = onChange;
    this.replies = new Map(); // position -> {position, answers, ms}
    this.saved = 0; // The server has everything before this position.
    this.script = this.ending = null;
  }

  passes(rule) {
    if (typeof rule !== "object") return rule !== false;
    const reply = this.replies.get(rule.position);
    const answer = reply ? reply.answers[rule.field] : null;
    if (answer === null) return false;
    const inRange = (value) => (rule.least === null || value >= rule.least) && (rule.most === null || value <= rule.most);
    return [answer].flat().some((value) => (rule.among ? rule.among.includes(value) : inRange(value))) !== rule.negate;
  }

  after(position) {
    const steps = this.script.steps;
    do position++;
    while (position < steps.length && !this.passes(steps[position].when));
    return position;
  }

  // The replies that the server is waiting for, in order, and the position of the first screen that has none.
  walk() {
    const unsent = [];
    let position = this.saved;
    for (; this.script && this.replies.has(position); position = this.after(position)) unsent.push(this.replies.get(position));
    return { unsent, position };
  }
}

class Preview extends Path {
  start() {
    this.script = settings.script;
    this.saved = settings.position === null ? this.after(-1) : settings.position;
    this.settle();
  }

  answer(reply) {
    this.replies.set(reply.position, reply);
    this.saved = this.after(reply.position);
    this.settle();
  }

  settle() {
    if (settings.stops.some((rule) => this.passes(rule))) this.ending = settings.endings.screened_out;
    else if (this.saved >= this.script.steps.length) this.ending = settings.endings.complete;
    this.onChange();
  }

  keepDraft() {}

  forget() {}
}

class Sitting extends Path {
  constructor(onChange) {
    super(onChange);
    this.kiosk = settings.mode === "kiosk";
    this.memory = new Memory(settings.store + (this.kiosk ? ":kiosk" : ""), this.kiosk);
    // Made here and kept before anything is sent, so that a retry, a reload or a second tab is the same person.
    if (!this.memory.values.token) {
      const bytes = [...crypto.getRandomValues(new Uint8Array(16))];
      this.memory.set({ token: bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("") });
    }
    this.token = this.memory.values.token;
    this.draft = this.memory.values.draft;
    this.recall();
    this.memory.watch((name) => {
      if (name === "draft") return;
      if (name === "token") return this.memory.values.token === this.token || location.reload();
      this.recall();
      this.onChange();
      if (this.script) this.send();
      else if (name === "started") this.resume();
    });
    addEventListener("beforeunload", (event) => {
      if (this.ending || !this.walk().unsent.length) return;
      event.preventDefault();
      event.returnValue = true;
    });
  }

  get started() {
    return Boolean(this.memory.values.started);
  }

  recall() {
    for (const [name, reply] of Object.entries(this.memory.values)) {
      if (name.startsWith("reply:") && !this.replies.has(reply.position)) this.replies.set(reply.position, reply);
    }
  }

  async start(adult) {
    const { version, language } = settings;
    const body = { token: this.token, consent: true, adult, version, language, kiosk: this.kiosk, query: location.search.slice(1) };
    const report = await post(settings.start, () => body, () => setStatus("unreachable"));
    if (report.error && report.error.code === "changed") return location.reload();
    if (report.error) this.ending = { outcome: report.error.code };
    else if ((this.token = report.token)) this.memory.set({ token: report.token, started: true });
    this.take(report);
  }

  resume() {
    this.stale = true;
    this.send();
  }

  answer(reply) {
    this.replies.set(reply.position, reply);
    clearTimeout(this.drafting);
    this.memory.set({ [`reply:${reply.position}`]: reply, draft: null });
    this.send();
  }

  // What is filled in on a screen that is not answered yet. The history may be written only so often.
  keepDraft(draft) {
    clearTimeout(this.drafting);
    if (this.memory.durable) this.memory.set({ draft });
    else this.drafting = setTimeout(() => this.memory.set({ draft }), 400);
  }

  // What fits in one request. Before the script is known, as after a reload, that is whatever the device kept.
  batch() {
    const kept = () => [...this.replies.values()].sort((a, b) => a.position - b.position);
    const screens = this.cautious ? [] : this.script ? this.walk().unsent : kept();
    let size = 0;
    const fits = (screen, index) => (size += JSON.stringify(screen).length) < MAX_CHARACTERS || index === 0;
    return screens.slice(0, this.singly ? 1 : MAX_SCREENS).filter(fits);
  }

  async send() {
    if (this.sending) return;
    this.sending = true;
    let refusals = 0;
    const warn = () => setStatus(!this.replies.size ? "unreachable" : this.memory.durable ? "unsent" : "unsent_fragile");
    while (!this.ending && (this.stale || this.walk().unsent.length)) {
      let screens;
      const slow = setTimeout(warn, 3000);
      const body = () => ({ token: this.token, screens: (screens = this.batch()), resume: this.stale, kiosk: this.kiosk });
      const report = await post(settings.save, body, warn);
      clearTimeout(slow);
      this.cautious = false;
      if (report.error) this.recover(report.error.code, screens);
      this.take(report);
      if (report.error) await backOff(refusals++);
    }
    this.sending = false;
  }

  // Asks the server where things stand. A refused batch goes again screen by screen, so that only the one is lost.
  recover(code, screens) {
    if (code === "unknown") {
      this.ending = { outcome: this.script ? "withdrawn" : "forgotten" };
      this.token = null;
      return this.memory.clear();
    }
    this.stale = this.cautious = true;
    if (code === "out_of_turn") return;
    if (screens.length === 1) {
      this.refused = screens[0].position;
      this.replies.delete(this.refused);
      this.memory.set({ [`reply:${this.refused}`]: null });
    }
    this.singly = screens.length > 1;
  }

  take(report) {
    if (!report.error) {
      if (report.words) {
        Object.assign(settings, { words: report.words, language: report.language.code });
        Object.assign(document.documentElement, { lang: report.language.code, dir: report.language.direction });
      }
      // Further on than this tab can account for: another device has answered, and later rules may depend on that.
      this.stale = !report.script && report.position > this.walk().position;
      this.script = report.script || this.script;
      this.ending = this.ending || report.ending;
      this.saved = report.position;
      const done = ([name, reply]) => /^(reply:|draft)/.test(name) && (this.ending || reply.position < this.saved);
      this.memory.set(Object.fromEntries(Object.entries(this.memory.values).filter(done).map(([name]) => [name, null])));
    }
    setStatus("");
    this.onChange();
  }

  forget() {
    clearTimeout(this.drafting);
    this.memory.clear();
  }
}
