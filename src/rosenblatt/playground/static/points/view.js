// The Points view: gathers what is to be shown, and redraws it at most once a frame.

import { save } from "../api.js";
import { $, calm, download, html, setText } from "../dom.js";
import { minus, whole } from "../format.js";
import { state, subscribe } from "../store.js";
import { showArithmetic } from "./arithmetic.js";
import { prepare, readPalette } from "./canvas.js";
import * as data from "./data.js";
import { showDiagram } from "./diagram.js";
import { editor } from "./editor.js";
import "./files.js";
import { extent, Viewport } from "./geometry.js";
import { showMistakes } from "./mistakes.js";
import { isPlaying, showPlayer, speed } from "./player.js";
import { drawPlot, plotBox } from "./plot.js";
import { session, setup, step, weights } from "./session.js";
import { showStatus } from "./status.js";
import { showWeights } from "./weights.js";

const GLIDE = 260; // milliseconds that the line takes to reach its new place
const LEGIBLE = 100; // milliseconds: numbers that change faster cannot be read, and cost frames

const sizes = { plot: [0, 0], mistakes: [0, 0] };
let layout = null;
let glide = null;
let frame = null;
let written = 0;

function gather() {
  const { run, proof, judgement } = session;
  const finished = run !== null && step() === run.length;
  const [points, shown] = [data.points(), weights()];
  return {
    run,
    proof,
    judgement,
    points,
    finished,
    weights: shown,
    drawn: shown,
    threshold: state.threshold,
    fires: state.fires,
    names: data.names(),
    held: editor.held,
    step: step(),
    visit: run?.visit(step()) ?? null,
    playing: isPlaying(),
    wrong: new Set(step() || shown.some(Boolean) ? judgement?.wrong : []),
    longest: Math.max(run?.longest ?? 0, Math.hypot(shown[0], shown[1])) || 1,
    guide: finished && run.stop !== "converged" ? proof?.plane : null,
  };
}

/** The weights to draw: on their way from those last drawn to the present ones. */
function glideTo(to, now) {
  if (glide?.to.length !== to.length || calm.matches)
    glide = { from: to, to, at: to, start: -Infinity };
  if (glide.to !== to) glide = { from: glide.at, to, start: now - 16 };
  const duration = isPlaying() ? Math.min(GLIDE, Math.max(2000 / speed(), 60)) : GLIDE;
  const left = Math.max(1 - (now - glide.start) / duration, 0) ** 3;
  glide.at = to.map((weight, at) => weight + left * (glide.from[at] - weight));
  if (left && glide.at.some((weight, at) => weight !== to[at])) redraw();
  return glide.at;
}

/** The view is fitted to new data and to a new size, but holds still while points are edited. */
function measure() {
  const palette = readPalette();
  const box = plotBox(...sizes.plot, palette, data.names() !== null);
  editor.viewport = new Viewport(extent(data.points(), data.frame()), box);
  return { palette, viewport: editor.viewport };
}

function showTools({ points, judgement, weights }) {
  const classes = data.classes() ?? ["Red", "Blue"];
  classes.forEach((name, target) => setText($(`class-${target}`), name));
  for (const id of ["save-points", "save-trace"]) $(id).disabled = !points.length;
  if (!judgement || judgement.stale) return;
  const wrong = judgement.wrong.length;
  setText($("tally"), points.length ? `${whole(wrong)} of ${whole(points.length)} wrong` : "");
  $("tally").classList.toggle("hollow", wrong > 0 && weights.some(Boolean));
  setText($("line"), minus(judgement.line) || "none yet");
}

function draw(now) {
  frame = null;
  if (state.view !== "points" || !sizes.plot[0]) return;
  const { palette, viewport } = (layout ??= measure());
  const scene = gather();
  const cursor = editor.cursor && viewport.toScreen(editor.cursor);
  const drawn = glideTo(scene.weights, now);
  drawPlot(prepare($("plot"), ...sizes.plot), viewport, { ...scene, drawn, cursor }, palette);
  showPlayer(scene);
  if (scene.playing && now - written < LEGIBLE) return redraw();
  written = now;
  showMistakes(scene, palette, sizes.mistakes);
  for (const show of [showTools, showStatus, showDiagram, showWeights, showArithmetic]) show(scene);
}

function redraw() {
  frame ??= requestAnimationFrame(draw);
}

function refit() {
  layout = null;
  redraw();
}

function savePicture() {
  const canvas = html("canvas");
  const { palette, viewport } = layout;
  const [width, height] = sizes.plot.map((side) => side + 24);
  const pen = prepare(canvas, width, height, 2);
  pen.fillStyle = palette.card;
  pen.fillRect(0, 0, width, height);
  pen.translate(8, 16);
  drawPlot(pen, viewport, gather(), palette);
  canvas.toBlob((blob) => download(blob, "perceptron.png"));
}

for (const name of ["points", "trace"]) {
  $(`save-${name}`).addEventListener("click", () => {
    const wording = { names: data.names() ?? [], classes: data.classes() ?? [] };
    save(`points/${name}.csv`, { ...setup(), ...wording }, `${name}.csv`);
  });
}
$("save-picture").addEventListener("click", savePicture);

for (const id of Object.keys(sizes)) {
  new ResizeObserver(([{ contentRect }]) => {
    sizes[id] = [contentRect.width, contentRect.height].map(Math.round);
    if (id === "plot") refit();
    else redraw();
  }).observe($(id));
}
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", refit);

session.onChange = redraw;
subscribe((changed, how) => {
  if (how.fresh) glide = null;
  if (how.fresh || changed("theme")) refit();
  else redraw();
});
