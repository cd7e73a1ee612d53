// The presets and the controls of the learning rule.

import { LARGEST } from "../address.js";
import { $, html, radios, setText, setValue, svg } from "../dom.js";
import { catalogue, passing, set, state, subscribe, tell, update } from "../store.js";
import { outline } from "./canvas.js";
import { COLOURS, points, replaceData } from "./data.js";
import { extent, Viewport } from "./geometry.js";

const { presets, books, limits } = catalogue;
const USUAL = { rule: "step", order: "cyclic", rate: 0.1, threshold: 0, fires: ">=", bias: 1 };
const DELTA_RATE = 0.01; // at the usual rate, the delta rule overshoots on most points

function thumbnail({ points, frame }) {
  const few = points.length <= 4;
  const viewport = new Viewport(extent(points, few ? frame : null), [2, 2, 46, 46]);
  const marks = points.map((point) =>
    svg("path", {
      d: outline(viewport.toScreen(point), point[2], few ? 4.5 : 1.6),
      class: COLOURS[point[2]],
    }),
  );
  const plus = svg("path", { d: "M24 16v16M16 24h16", class: "plus" });
  return svg(
    "svg",
    { viewBox: "0 0 48 48", "aria-hidden": true },
    ...(marks.length ? marks : [plus]),
  );
}

const buttons = Object.entries(presets).map(([name, preset]) => {
  const button = html("button", { value: name }, thumbnail(preset), preset.title);
  button.addEventListener("click", () => {
    replaceData(name);
    $("plot").scrollIntoView({ block: "nearest" });
  });
  return $(preset.more ? "more-presets" : "presets").appendChild(button);
});

export function setProduct(product) {
  const { init } = state;
  const resized = Array.isArray(init)
    ? [init[0], init[1], ...(product ? [0] : []), init.at(-1)]
    : init;
  update({ product, init: resized });
}

/** It goes to the end of the run, where the effect of more units shows. */
export function setUnits(units, how) {
  update({ units, step: Infinity, epochs: 0 }, how);
}

const onChange = (id, action) => $(id).addEventListener("change", ({ target }) => action(target));

function numberField(name, least, requirement) {
  onChange(name, (box) => {
    const fits = box.valueAsNumber >= least && box.valueAsNumber <= LARGEST;
    box.classList.remove("typed");
    tell(fits ? "" : requirement);
    if (fits) update({ [name]: box.valueAsNumber });
  });
}

numberField("rate", 1 / LARGEST, "The learning rate must be a number above 0, from 1e-12 to 1e12.");
numberField("threshold", -LARGEST, "The threshold must be a number from −1e12 to 1e12.");
const showTieRule = radios("fires", (fires) => update({ fires }));
onChange("product", ({ checked }) => setProduct(checked));
$("zeros").addEventListener("click", () => update({ init: "zeros", seed: 0, step: 0 }));
$("random").addEventListener("click", () =>
  update({ init: "random", seed: state.seed + 1, step: 0 }),
);

$("book").append(...Object.entries(books).map(([name, { title }]) => new Option(title, name)));
onChange("book", ({ value }) =>
  update({ book: value, ...(books[value]?.settings ?? USUAL), epochs: 0 }),
);
onChange("rule", ({ value: rule }) => {
  const rate = rule === "delta" ? Math.min(state.rate, DELTA_RATE) : state.rate;
  update({ rule, rate, epochs: 0 });
});
onChange("order", ({ value }) => update({ order: value }));
onChange("bias-input", ({ value }) => update({ bias: Number(value) }));
onChange("keep", ({ checked }) => update({ kept: checked }));
$("units").max = limits.units;
$("units").addEventListener("input", ({ target }) =>
  setUnits(target.valueAsNumber, { gesture: true }),
);
$("more").addEventListener("toggle", ({ target }) => set({ more: target.open }));

// A setting that is in force does not start out hidden.
let needed = false;
subscribe(() => {
  const unusual = ["rule", "order", "bias"].some((name) => state[name] !== USUAL[name]);
  const needs = Boolean(unusual || state.units || presets[state.data]?.more);
  if (needs && !needed) set({ more: true });
  needed = needs;
  $("more").open = passing.more;
});

export function showSettings() {
  const several = new Set(points().map((point) => point[2])).size > 2;
  const settings = Object.entries(books[state.book]?.settings ?? {});
  for (const button of buttons) button.ariaPressed = button.value === state.data;
  for (const name of ["rate", "threshold"]) setValue($(name), state[name]);
  for (const name of ["zeros", "random"]) $(name).ariaPressed = state.init === name;
  showTieRule(state.fires);
  Object.assign($("product"), {
    checked: state.product && !state.units,
    disabled: state.units > 0,
  });
  $("keep").checked = state.kept;
  $("units").parentElement.hidden = !(passing.more || state.units || $("units").matches(":active"));
  $("units").value = state.units;
  $("units").style.setProperty("--filled", state.units / limits.units);
  setText($("units-text"), String(state.units || "none"));
  const book = settings.every(([name, value]) => state[name] === value) ? state.book : "";
  const chosen = { book, rule: state.rule, order: state.order, "bias-input": String(state.bias) };
  for (const [id, value] of Object.entries(chosen)) if ($(id).value !== value) $(id).value = value;
  // Among three classes the highest sum wins, and under the sign rule a tie is always wrong.
  for (const id of ["rule", "threshold"]) $(id).disabled = several;
  for (const input of $("tie").querySelectorAll("input"))
    input.disabled = several || state.rule === "sign";
}
