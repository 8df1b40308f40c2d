// The kinds of question. Each builder gives {node, read}; `read` gives the answer or null, or throws a Problem.
"use strict";

class Problem extends Error {}

const changed = (node) => node.dispatchEvent(new Event("input", { bubbles: true }));

function promptOf(part) {
  return [part.prompt, !part.required && el("small", {}, ` (${say("optional")})`)];
}

function group(part, ...children) {
  const node = el("fieldset", { className: "question" }, el("legend", {}, promptOf(part)), ...children);
  const chosen = () => [...node.querySelectorAll("input:checked")];
  if (!part.required && !part.multiple) {
    const clear = () => {
      chosen().forEach((input) => (input.checked = false));
      changed(node);
    };
    node.append(button("clear", clear, "quiet"));
  }
  const read = () => {
    const values = chosen().map((input) => Number(input.value));
    return values.length ? (part.multiple ? values : values[0]) : null;
  };
  return { node, read };
}

function labelled(part, input, ...after) {
  input.id = `field-${part.field}`;
  return el("div", { className: "question" }, el("label", { htmlFor: input.id }, promptOf(part)), ...after);
}

function option(part, value, className, ...label) {
  const input = el("input", { type: part.multiple ? "checkbox" : "radio", name: `field-${part.field}`, value });
  return el("label", { className }, input, el("span", {}, ...label));
}

// Digits as they come from Arabic, Persian and Japanese keyboards, with a decimal point or comma.
function readNumber(text, part) {
  const plain = text
    .normalize("NFKC")
    .replace(/[٠-٩۰-۹]/g, (digit) => digit.charCodeAt(0) % 16)
    .replace(/[−ー]/, "-")
    .replace("٫", ".")
    .trim();
  if (!plain) return null;
  const decimal = (1.5).toLocaleString(`${settings.language.split("-")[0]}-u-nu-latn`)[1];
  const thousands = /^[-+]?[1-9]\d{0,2}[.,]\d{3}$/.test(plain) && !plain.includes(decimal);
  const pattern = part.whole ? /^[-+]?\d{1,15}$/ : /^[-+]?(\d{1,15}([.,]\d*)?|[.,]\d+)$/;
  if (thousands || !pattern.test(plain)) throw new Problem(say(part.whole ? "whole" : "number"));
  const number = Number(plain.replace(",", "."));
  if (part.least !== null && number < part.least) throw new Problem(say("least", { limit: part.least }));
  if (part.most !== null && number > part.most) throw new Problem(say("most", { limit: part.most }));
  return number;
}

// One unit is a centimetre. The figure's front is at x = 0, and the robot's front at x = the distance.
const distanceScene = (most) => `
  <svg viewBox="-62 -184 ${most + 132} 210" aria-hidden="true">
    <path class="floor" d="M-62 1H${most + 70}"/>
    <g class="figure">
      <circle cx="-17" cy="-158" r="12"/>
      <path d="M-31-132a10 10 0 0 1 10-10h8a12 12 0 0 1 12 12v46l-5 6-2 72h5a3 3 0 0 1 0 6h-22l-4-78-2-6z"/>
    </g>
    <text x="-17" y="19"></text>
    <path class="gap"/>
    <g class="robot">
      <path d="M2 0q-3 0-1-5l15-47h16l15 47q2 5-1 5z"/>
      <rect x="9" y="-92" width="30" height="37" rx="11"/>
      <rect x="3" y="-87" width="4" height="20" rx="2"/>
      <rect x="7" y="-121" width="33" height="26" rx="13"/>
      <circle cx="16" cy="-109" r="4.5" class="eye"/>
    </g>
  </svg>`;

const sidesOf = (form) => (form.arrangement === "stacked" ? ["top", "bottom"] : ["left", "right"]);

const FIELDS = {
  choice(part) {
    const options = part.options.map(([value, label]) => option(part, value, "option", label));
    const short = part.options.length > 3 && part.options.every(([, label]) => label.length <= 11);
    const hint = part.multiple && el("p", { className: "hint" }, say("choose_all"));
    return group(part, hint, el("div", { className: short ? "options short" : "options" }, options));
  },

  scale(part) {
    const everyPoint = part.labels.length === part.points;
    const last = part.points - 1;
    const points = Array.from({ length: part.points }, (_, index) => {
      const label = everyPoint ? part.labels[index] : { 0: part.labels[0], [last]: part.labels[1] }[index];
      const words = label && el("span", { className: everyPoint ? "words" : "unseen" }, ` ${label}`);
      return option(part, part.first + index, "point", el("b", {}, String(part.first + index)), words);
    });
    const row = el("div", { className: everyPoint ? "points worded" : "points", "data-points": part.points }, points);
    // A long scale wraps on a phone, so there its ends are named by number too.
    const end = (index, label) => el("span", {}, label && part.points > 7 ? `${part.first + index} = ${label}` : label);
    const ends = !everyPoint && part.labels.length > 0 && [end(0, part.labels[0]), end(last, part.labels[1])];
    return group(part, row, ends && el("p", { className: "ends", "aria-hidden": "true" }, ends));
  },

  // Left is left in every language, so that a side is recorded as it was displayed.
  pair(part, form) {
    const sides = sidesOf(form).map((side, value) => option(part, value, "point", say(side)));
    return group(part, el("div", { className: `sides ${form.arrangement}`, dir: "ltr" }, sides));
  },

  number(part) {
    // The keypads of some phones have no minus sign.
    const inputMode = part.least === null || part.least < 0 ? "text" : part.whole ? "numeric" : "decimal";
    const input = el("input", { type: "text", inputMode, autocomplete: "off", maxLength: 32, dir: "ltr" });
    const node = labelled(part, input, el("p", { className: "number" }, input, part.unit));
    return { node, read: () => readNumber(input.value, part) };
  },

  free_text(part) {
    const input = el("textarea", { rows: 5, maxLength: part.length, dir: "auto", autocomplete: "off" });
    const storable = (character) => !/^[\0\ud800-\udfff]$/.test(character);
    return { node: labelled(part, input, input), read: () => [...input.value].filter(storable).join("").trim() || null };
  },

  country(part) {
    const collator = new Intl.Collator(settings.language.split("-")[0]);
    const sorted = [...part.options].sort((a, b) => collator.compare(a[1], b[1]));
    const input = el("select", {}, [["", say("choose")], ...sorted].map(([value, name]) => el("option", { value }, name)));
    return { node: labelled(part, input, input), read: () => input.value || null };
  },

  // The random start is no answer: the robot must at least be touched.
  distance(part) {
    const slider = el("input", { type: "range", min: part.least, max: part.most, value: part.start, dir: "ltr" });
    const scene = el("div", { className: "scene", dir: "ltr", innerHTML: distanceScene(part.most) });
    const reading = el("p", { className: "reading", "aria-hidden": "true" });
    const svg = scene.querySelector("svg");
    let touched = false;
    let grip = 24;
    const draw = () => {
      svg.querySelector(".robot").setAttribute("transform", `translate(${slider.value})`);
      svg.querySelector(".gap").setAttribute("d", `M0 13H${slider.value}m0-4v8M0 9v8`);
      reading.textContent = say("cm", { cm: slider.value });
      slider.setAttribute("aria-valuetext", reading.textContent);
    };
    const at = (event) => new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse()).x;
    const drag = (event) => {
      slider.value = Math.round(at(event) - grip);
      changed(slider);
    };
    slider.oninput = slider.onpointerup = () => {
      touched = true;
      draw();
    };
    scene.onpointerdown = (event) => {
      const offset = at(event) - slider.value;
      grip = offset > -10 && offset < 58 ? offset : 24;
      scene.setPointerCapture(event.pointerId);
      drag(event);
    };
    scene.onpointermove = (event) => scene.hasPointerCapture(event.pointerId) && drag(event);
    svg.querySelector("text").textContent = say("you");
    draw();
    const node = labelled(part, slider, el("p", { className: "hint" }, say("drag")), scene, slider, reading);
    return { node, read: () => (touched ? Number(slider.value) : null) };
  },
};

const TEXTS = {
  text: (part) => prose(part.html),
  heading: (part) => el("h2", {}, part.text),
  lead: (part) => el("p", { className: "lead" }, part.text),
};

// Gives the form's nodes, and `collect`, which gives its answers or else points out what is wrong and gives null.
function buildFields(form) {
  const fields = [];
  const nodes = form.parts.map((part) => {
    if (TEXTS[part.type]) return TEXTS[part.type](part);
    const { node, read } = FIELDS[part.type](part, form);
    const problem = el("p", { className: "problem", id: `problem-${part.field}`, role: "alert" });
    const inputs = [...node.querySelectorAll("input, select, textarea")];
    const report = (message) => {
      problem.textContent = message;
      node.classList.toggle("wanting", Boolean(message));
    };
    inputs.forEach((input) => input.setAttribute("aria-describedby", problem.id));
    node.append(problem);
    node.addEventListener("input", () => report(""));
    fields.push({ part, node, read, report, input: inputs[0] });
    return node;
  });

  function collect() {
    const answers = [];
    const wanting = fields.filter(({ part, read, report }) => {
      try {
        answers[part.field] = read();
        if (answers[part.field] === null && part.required) throw new Problem(say("required"));
        return false;
      } catch (error) {
        if (!(error instanceof Problem)) throw error;
        report(error.message);
        return true;
      }
    });
    if (!wanting.length) return answers;
    wanting[0].input.focus({ preventScroll: true });
    wanting[0].node.scrollIntoView({ block: "nearest" });
    return null;
  }

  return { nodes, collect };
}

// Puts back what was filled in before a reload. Gives the function that reads it all again, as [index, state] pairs.
function restoreInputs(form, draft) {
  const inputs = [...form.querySelectorAll("input, select, textarea")];
  const property = (input) => (input.type === "radio" || input.type === "checkbox" ? "checked" : "value");
  const states = () => inputs.map((input, index) => [index, input[property(input)]]);
  const untouched = states();
  for (const [index, state] of draft) {
    inputs[index][property(inputs[index])] = state;
    changed(inputs[index]);
  }
  return () => states().filter(([index, state]) => state !== untouched[index][1]);
}
