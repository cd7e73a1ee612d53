// Play, pause, step and scrub.

import { SPEEDS } from "../address.js";
import { $, setText } from "../dom.js";
import { whole } from "../format.js";
import { state, subscribe, update } from "../store.js";
import { points } from "./data.js";
import { isTraining, session, step } from "./session.js";

let playing = null;

export const isPlaying = () => playing !== null;
/** Steps a second. Until the user chooses, an epoch takes a second or two. */
export const speed = () => state.speed ?? SPEEDS.find((each) => each >= points().length / 2);
const atEnd = () => session.run !== null && step() === session.run.length;

/** The end is remembered as such, so that the finished line follows a point that is dragged. */
function seek(to, how) {
  if (!session.run) return;
  update({ step: to >= session.run.length ? Infinity : Math.max(to, 0) }, how);
}

function advance(now) {
  const elapsed = Math.min(now - (playing.last ?? now), 250);
  playing.last = now;
  playing.frame = requestAnimationFrame(advance);
  if (!session.run || (atEnd() && isTraining())) return;
  playing.owed += (elapsed / 1000) * speed();
  const steps = Math.floor(playing.owed);
  playing.owed -= steps;
  if (steps) seek(step() + steps, { gesture: true });
  if (atEnd() && !isTraining()) pause();
}

export function play() {
  playing ??= { owed: 1, frame: requestAnimationFrame(advance) };
  session.onChange();
}

export function pause() {
  if (!playing) return;
  cancelAnimationFrame(playing.frame);
  playing = null;
  update({});
}

function toggle() {
  if (playing) return pause();
  if (atEnd()) seek(0);
  play();
}

function jump(to, how) {
  pause();
  seek(to, how);
}

const actions = {
  play: toggle,
  "to-start": () => jump(0),
  back: () => jump(step() - 1),
  forward: () => jump(step() + 1),
  "to-end": () => jump(Infinity),
};
for (const [id, action] of Object.entries(actions)) $(id).addEventListener("click", action);

$("scrub").addEventListener("input", ({ target }) => jump(target.valueAsNumber, { gesture: true }));
$("speed").max = SPEEDS.length - 1;
$("speed").addEventListener("input", ({ target }) => update({ speed: SPEEDS[target.value] }));

// A button that was clicked, rather than reached by Tab, would otherwise keep Space for itself.
addEventListener("click", ({ detail, target }) => {
  if (detail && state.view === "points") target.closest("button")?.blur();
});

addEventListener("keydown", (event) => {
  const action = { " ": "play", ArrowLeft: "back", ArrowRight: "forward" }[event.key];
  const taken = event.key === " " ? "button, input, dialog" : "input, canvas, dialog";
  if (!action || state.view !== "points" || event.target.closest(taken)) return;
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  $(action).click();
});

subscribe((changed, how) => {
  if (how.fresh || changed("view") || !points().length) pause();
});

export function showPlayer({ run, step, visit }) {
  $("play").disabled = !points().length;
  setText($("play").lastElementChild, playing ? "Pause" : atEnd() ? "Replay" : "Play");
  const icon = $("play").querySelector("use");
  const picture = `icons.svg#${playing ? "pause" : "play"}`;
  if (icon.getAttribute("href") !== picture) icon.setAttribute("href", picture);
  // Not `disabled`, which would throw the keyboard's focus off a button at the end of the run.
  for (const id of ["to-start", "back"]) $(id).ariaDisabled = !step;
  for (const id of ["to-end", "forward"]) $(id).ariaDisabled = !run || atEnd();
  $("scrub").max = run?.length ?? 0;
  $("scrub").value = step;
  $("scrub").style.setProperty("--filled", run ? step / run.length : 0);
  setText($("epoch"), visit ? `Epoch ${whole(visit.epoch)}` : "Start");
  setText($("position"), run ? `step ${whole(step)} of ${whole(run.length)}` : "");
  $("speed").value = SPEEDS.indexOf(speed());
  $("speed").ariaValueText = `${speed()} steps a second`;
  setText($("speed-text"), `${whole(speed())}/s`);
}
