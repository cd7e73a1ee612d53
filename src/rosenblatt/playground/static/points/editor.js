// Placing, dragging and removing points, by mouse, finger or keyboard.

import { $, setText } from "../dom.js";
import { number } from "../format.js";
import { subscribe, update } from "../store.js";
import { addPoint, movePoint, points, removePoint } from "./data.js";
import { distance } from "./geometry.js";
import { session } from "./session.js";

const REACH = { touch: 22, mouse: 12, key: 6 };
const SLIP = 4; // pixels that a click may move without becoming a drag
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** `viewport` is the plot's. `held` is the point in hand; `cursor` the keyboard's place. */
export const editor = { viewport: null, held: -1, cursor: null };

const canvas = $("plot");
const tool = () => document.querySelector("[name=tool]:checked").value;
let press = null;

function spotOf({ clientX, clientY }) {
  const { left, top } = canvas.getBoundingClientRect();
  return [clientX - left, clientY - top];
}

function pointAt(spot, by) {
  const gaps = points().map((point) => distance(editor.viewport.toScreen(point), spot));
  const least = Math.min(...gaps);
  // In a crowd the reach shrinks, or there would be nowhere left to place a point.
  const reach = (REACH[by] ?? REACH.mouse) * (gaps.length > 200 ? 0.6 : 1);
  return least <= reach ? gaps.lastIndexOf(least) : -1;
}

function hold(index) {
  editor.held = index;
  session.onChange();
}

canvas.addEventListener("pointerdown", (event) => {
  if (event.button || !event.isPrimary || !editor.viewport) return;
  const spot = spotOf(event);
  const index = pointAt(spot, event.pointerType);
  press = { spot, index, moved: false };
  editor.cursor = null;
  canvas.setPointerCapture(event.pointerId);
  hold(index);
});

canvas.addEventListener("pointermove", (event) => {
  if (!event.isPrimary || !editor.viewport) return;
  const spot = spotOf(event);
  if (!press) {
    const over = tool() === "erase" ? "pointer" : "grab";
    canvas.style.cursor = pointAt(spot, event.pointerType) < 0 ? "" : over;
    return;
  }
  press.moved ||= distance(spot, press.spot) > SLIP;
  if (press.moved && editor.held >= 0) {
    movePoint(editor.held, editor.viewport.snap(editor.viewport.clamp(spot)));
  }
});

canvas.addEventListener("pointerup", (event) => {
  if (!press || !event.isPrimary) return;
  const { spot, index, moved } = press;
  release();
  if (moved) return;
  if (tool() === "erase") {
    if (index >= 0) removePoint(index);
  } else if (index < 0 && editor.viewport.holds(spot)) {
    addPoint(editor.viewport.snap(spot), Number(tool()));
  }
});

function release() {
  press = null;
  editor.held = -1;
  update({});
}

canvas.addEventListener("pointercancel", release);

// A finger on a point drags it. Anywhere else it scrolls the page.
const stayOnPoint = (event) => editor.held >= 0 && event.cancelable && event.preventDefault();
canvas.addEventListener("touchstart", stayOnPoint, { passive: false });

canvas.addEventListener("contextmenu", (event) => {
  const index = pointAt(spotOf(event), "mouse");
  if (index < 0) return;
  event.preventDefault();
  if (event.pointerType === "touch") return;
  release();
  removePoint(index);
});

let visited = -1;

function onKey({ key, shiftKey }) {
  const { viewport, held } = editor;
  editor.cursor ??= viewport.snap(viewport.centre);
  const spot = viewport.toScreen(editor.cursor);
  const under = held >= 0 ? held : pointAt(spot, "key");
  if (key in ARROWS) {
    const stride = (axis) => viewport.unit(axis, shiftKey ? 56 : 9) * Math.abs(viewport.zoom[axis]);
    const moved = spot.map((value, axis) => value + ARROWS[key][axis] * stride(axis));
    editor.cursor = viewport.snap(viewport.clamp(moved));
    if (held >= 0) movePoint(held, editor.cursor);
  } else if (key.toLowerCase() === "n" && points().length) {
    visited = (visited + (shiftKey ? points().length - 1 : 1)) % points().length;
    editor.cursor = points().at(visited).slice(0, 2);
    hold(-1);
  } else if (["Delete", "Backspace"].includes(key) || (key === "Enter" && tool() === "erase")) {
    if (under >= 0) removePoint(under);
  } else if (key === "Enter" && under < 0) {
    addPoint(editor.cursor, Number(tool()));
  } else if (key === "Enter" && held < 0) {
    hold(under);
  } else if (key === "Enter") {
    release();
  } else {
    return false;
  }
  return true;
}

function sayCursor() {
  const point = points()[pointAt(editor.viewport.toScreen(editor.cursor), "key")];
  const what = point
    ? `${editor.held < 0 ? "" : "holding "}${point[2] ? "blue" : "red"} point`
    : "empty";
  setText($("cursor"), `${editor.cursor.map((value) => number(value)).join(", ")}: ${what}`);
  session.onChange();
}

canvas.addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey || !onKey(event)) return;
  event.preventDefault();
  sayCursor();
});

canvas.addEventListener("focus", () => {
  if (!canvas.matches(":focus-visible") || !editor.viewport) return;
  editor.cursor = editor.viewport.snap(editor.viewport.centre);
  sayCursor();
});

canvas.addEventListener("blur", () => {
  editor.cursor = null;
  hold(-1);
});

subscribe((changed, how) => {
  if (changed("data", "points") && !how.gesture) editor.held = -1;
});
