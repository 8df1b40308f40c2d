// Pictures are fetched whole, once, well ahead of their screens, and decoded just ahead.
// A picture that arrives in part is fetched again. There is no deadline: a slow connection only means a wait.
"use strict";

const FETCHED_AHEAD = 150; // screens
const DECODED_AHEAD = 3;
const LANES = 2;

class Pictures {
  constructor(steps) {
    this.steps = steps;
    this.files = new Map(); // address -> promise of an object URL
    this.decoded = new Map(); // position -> {images once they are ready, promise}
    this.wanted = [];
    this.lanes = 0;
  }

  file(address) {
    if (!this.files.has(address)) this.files.set(address, this.download(address));
    return this.files.get(address);
  }

  async download(address, cache = "default") {
    for (let failures = 0; ; failures++) {
      const stalled = new AbortController();
      const timer = setTimeout(() => stalled.abort(), 30000 * (1 + failures));
      try {
        const response = await fetch(address, { cache: failures ? "reload" : cache, signal: stalled.signal });
        const blob = await response.blob();
        // A WebP file states its own length, so one that was cut short shows even if a proxy hid the break.
        const header = new DataView(await blob.slice(0, 8).arrayBuffer());
        if (response.ok && header.getUint32(4, true) + 8 === blob.size) return URL.createObjectURL(blob);
      } catch (error) {
        // Tried again below.
      } finally {
        clearTimeout(timer);
      }
      await backOff(failures);
    }
  }

  async image(address) {
    for (let failures = 0; ; failures++) {
      const image = el("img", { src: await this.file(address), decoding: "sync", draggable: false });
      try {
        await image.decode();
        return image;
      } catch (error) {
        await backOff(failures);
        this.files.set(address, this.download(address, "reload"));
      }
    }
  }

  of(position) {
    if (!this.decoded.has(position)) {
      const addresses = this.steps[position].pictures || [];
      const entry = { images: addresses.length ? null : [] };
      entry.promise = Promise.all(addresses.map((address) => this.image(address))).then((images) => (entry.images = images));
      this.decoded.set(position, entry);
    }
    return this.decoded.get(position);
  }

  // Call it once the screen at `position` is showing, so that its own pictures never wait for later ones.
  lookAhead(position, next) {
    const soon = [position];
    while (soon.length <= DECODED_AHEAD && soon[soon.length - 1] < this.steps.length) soon.push(next(soon[soon.length - 1]));
    for (const held of this.decoded.keys()) if (!soon.includes(held)) this.decoded.delete(held);
    soon.filter((coming) => coming < this.steps.length).forEach((coming) => this.of(coming));

    const needed = new Set(this.steps.slice(position).flatMap((step) => step.pictures || []));
    for (const [address, file] of this.files) {
      if (!needed.has(address) && this.files.delete(address)) file.then(URL.revokeObjectURL);
    }
    this.wanted = this.steps.slice(position, position + FETCHED_AHEAD).flatMap((step) => step.pictures || []);
    while (this.lanes < LANES && this.wanted.length) this.fetchWanted();
  }

  async fetchWanted() {
    this.lanes++;
    do await this.file(this.wanted.shift());
    while (this.wanted.length);
    this.lanes--;
  }
}

function zoomOn(image) {
  const large = el("img", { src: image.src, alt: image.alt, draggable: false });
  const view = el("div", { className: "view", tabIndex: 0, role: "group", "aria-label": image.alt, dir: "ltr" }, large);
  const closer = el("button", { type: "button", "aria-pressed": "false" }, say("zoom"));
  closer.onclick = large.onclick = () => {
    closer.setAttribute("aria-pressed", view.classList.toggle("closer"));
    view.scrollTo((view.scrollWidth - view.clientWidth) / 2, (view.scrollHeight - view.clientHeight) / 2);
  };
  const close = button("close", () => dialog.close(), "primary");
  const dialog = openDialog("zoom", image.alt, view, el("div", { className: "actions" }, closer, close));
  close.focus();
}

function buildStage(form, step, images) {
  const frames = images.map((image, index) => {
    const side = images.length > 1 && say(sidesOf(form)[index]);
    image.alt = (step.alts && step.alts[index]) || (side ? say("picture_at", { side }) : say("picture"));
    const hint = el("span", { className: "unseen" }, say("zoom"));
    return el("button", { type: "button", className: "frame", onclick: () => zoomOn(image) }, image, hint);
  });
  const stage = el("div", { className: "stage", dir: "ltr" }, frames);
  stage.style.setProperty("--shape", images[0].naturalWidth / images[0].naturalHeight);
  return stage;
}
