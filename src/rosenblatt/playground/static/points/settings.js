// The presets and the controls of the learning rule.

import { LARGEST } from "../address.js";
import { $, html, radios, svg, tell } from "../dom.js";
import { catalogue, state, subscribe, update } from "../store.js";
import { replaceData } from "./data.js";
import { extent, Viewport } from "./geometry.js";

function thumbnail({ points, frame }) {
  const viewport = new Viewport(extent(points, points.length > 4 ? null : frame), [2, 2, 46, 46]);
  const r = points.length > 4 ? 1.7 : 4.5;
  const marks = points.map((point) => {
    const [x, y] = viewport.toScreen(point);
    return point[2]
      ? svg("circle", { cx: x, cy: y, r, class: "blue" })
      : svg("path", { d: `M${x} ${y - 1.2 * r}l${1.2 * r} ${2.1 * r}h${-2.4 * r}z`, class: "red" });
  });
  const plus = svg("path", { d: "M24 16v16M16 24h16", class: "plus" });
  return svg(
    "svg",
    { viewBox: "0 0 48 48", "aria-hidden": true },
    ...(marks.length ? marks : [plus]),
  );
}

const presets = Object.entries(catalogue.presets).map(([name, preset]) => {
  const button = html("button", { value: name }, thumbnail(preset), preset.title);
  button.addEventListener("click", () => replaceData(name));
  return button;
});
$("presets").append(...presets);

export function setProduct(product) {
  const { init } = state;
  const resized = Array.isArray(init)
    ? [init[0], init[1], ...(product ? [0] : []), init.at(-1)]
    : init;
  update({ product, init: resized });
}

function numberField(name, least, requirement) {
  $(name).addEventListener("change", ({ target }) => {
    const fits = target.valueAsNumber >= least && target.valueAsNumber <= LARGEST;
    tell(fits ? "" : requirement);
    if (fits) update({ [name]: target.valueAsNumber });
    else target.value = state[name];
  });
}

numberField("rate", 1 / LARGEST, "The learning rate must be a number above 0, from 1e-12 to 1e12.");
numberField("threshold", -LARGEST, "The threshold must be a number from −1e12 to 1e12.");
const showTieRule = radios("fires", (fires) => update({ fires }));
$("product").addEventListener("change", ({ target }) => setProduct(target.checked));
$("zeros").addEventListener("click", () => update({ init: "zeros", seed: 0, step: 0 }));
$("random").addEventListener("click", () =>
  update({ init: "random", seed: state.seed + 1, step: 0 }),
);

subscribe((changed) => {
  for (const name of ["rate", "threshold"]) if (changed(name)) $(name).value = state[name];
  if (!changed("data", "fires", "product", "init")) return;
  for (const button of presets) button.ariaPressed = button.value === state.data;
  for (const name of ["zeros", "random"]) $(name).ariaPressed = state.init === name;
  showTieRule(state.fires);
  $("product").checked = state.product;
});
