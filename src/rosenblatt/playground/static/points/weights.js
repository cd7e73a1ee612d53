// Sliders that follow the weights, and set them by hand. Those become the starting weights.

import { LARGEST } from "../address.js";
import { $, html, setChildren, setValue } from "../dom.js";
import { state, tell, update } from "../store.js";
import { pause } from "./player.js";
import { frames } from "./session.js";

const byHand = () => Array.isArray(state.init) && !state.step;

/** Bias last. Those set by hand need no answer from the server. */
const weightsOf = (frame) => (byHand() ? state.init : frame?.sliders?.weights);

function row(name, at) {
  const slider = html("input", { type: "range", "aria-label": `Slide ${name}` });
  const box = html("input", { type: "number", step: "any", "aria-label": name });
  for (const input of [slider, box]) {
    input.addEventListener("input", () => {
      const [value, weights] = [input.valueAsNumber, weightsOf(frames.reply)];
      const over = Math.abs(value) > LARGEST;
      tell(over ? `A weight must be a number from −1e12 to 1e12, so ${name} stays as it was.` : "");
      if (over || Number.isNaN(value) || !weights) return;
      pause();
      update({ init: weights.with(at, value), step: 0 }, { gesture: true });
    });
  }
  box.addEventListener("focus", pause);
  box.addEventListener("blur", () => update({}));
  return html("div", {}, html("span", {}, name), slider, box);
}

export function showWeights({ frame, points }) {
  // While a frame is awaited the sliders stay, empty, so that one in use is not snatched away.
  if (frame || !points.length)
    setChildren($("weights"), frame?.sliders?.names ?? [], (names) => names.map(row));
  const weights = weightsOf(frame);
  const largest = Math.max(...(weights ?? []).map(Math.abs), 2);
  const power = 10 ** Math.floor(Math.log10(largest));
  const reach = power * [1, 2, 5, 10].find((multiple) => multiple * power >= largest);
  const range = { min: -reach, max: reach, step: reach > 2 ? power / 10 : 0.05 };
  [...$("weights").children].forEach(({ children: [, slider, box] }, at) => {
    if (!$("weights").querySelector(":active")) Object.assign(slider, range);
    slider.value = weights?.[at] ?? 0;
    setValue(box, weights ? Number(weights[at].toPrecision(5)) : "");
  });
}
