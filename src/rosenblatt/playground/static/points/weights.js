// Sliders that follow the weights, and set them by hand. Those become the starting weights.

import { LARGEST } from "../address.js";
import { $, html } from "../dom.js";
import { update } from "../store.js";
import { pause } from "./player.js";
import { weights } from "./session.js";

let rows = [];
let sliding = false;

export const weightNames = (count) => [...["w₁", "w₂", "w₃"].slice(0, count - 1), "bias"];

function build(count) {
  rows = weightNames(count).map((name, at) => {
    const slider = html("input", { type: "range", "aria-label": `Slide ${name}` });
    const box = html("input", { type: "number", step: "any", "aria-label": name });
    for (const input of [slider, box]) {
      input.addEventListener("input", () => {
        if (!(Math.abs(input.valueAsNumber) <= LARGEST)) return;
        const init = weights().with(at, input.valueAsNumber);
        pause();
        update({ init, step: 0 }, { gesture: true });
      });
    }
    slider.addEventListener("pointerdown", () => (sliding = true));
    box.addEventListener("focus", pause);
    box.addEventListener("blur", () => update({}));
    return { slider, box, row: html("div", {}, html("span", {}, name), slider, box) };
  });
  $("weights").replaceChildren(...rows.map(({ row }) => row));
}

for (const type of ["pointerup", "pointercancel"]) addEventListener(type, () => (sliding = false));

export function showWeights({ weights }) {
  if (rows.length !== weights.length) build(weights.length);
  const largest = Math.max(...weights.map(Math.abs), 2);
  const power = 10 ** Math.floor(Math.log10(largest));
  const reach = power * [1, 2, 5, 10].find((multiple) => multiple * power >= largest);
  rows.forEach(({ slider, box }, at) => {
    if (!sliding)
      Object.assign(slider, { min: -reach, max: reach, step: reach > 2 ? power / 10 : 0.05 });
    slider.value = weights[at];
    if (box !== document.activeElement) box.value = Number(weights[at].toPrecision(5));
  });
}
