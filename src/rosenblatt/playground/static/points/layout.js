// The plot's size, colours and scale. It is fitted to new data, but holds still during edits.

import { $ } from "../dom.js";
import { redraw, state, subscribe } from "../store.js";
import { readPalette } from "./canvas.js";
import { bounds, names, points } from "./data.js";
import { extent, Viewport } from "./geometry.js";

const listeners = [];
let fitted = null;

export const onFit = (listener) => listeners.push(listener);

export const sizeOf = (canvas) => [canvas.clientWidth, canvas.clientHeight];

export function layout() {
  if (fitted) return fitted;
  const [palette, size] = [readPalette(), sizeOf($("plot"))];
  const [left, below] = (names() ? [62, 42] : [40, 26]).map((room) => room * palette.scale);
  const box = [left, 2, Math.max(size[0] - 2, 100), Math.max(size[1] - below, 100)].map(Math.round);
  const viewport = new Viewport(extent(points(), bounds()), box);
  return (fitted = { palette, size, viewport, theme: state.theme });
}

function refit() {
  fitted = null;
  for (const listener of listeners) listener();
  redraw();
}

new ResizeObserver(() => `${fitted?.size}` === `${sizeOf($("plot"))}` || refit()).observe(
  $("plot"),
);
new ResizeObserver(redraw).observe($("mistakes"));
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", refit);
subscribe(({ fresh }) => (fresh || fitted?.theme !== state.theme) && (fitted = null));
