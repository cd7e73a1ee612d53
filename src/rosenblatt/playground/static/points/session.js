// What the server has said about the present points, and the asking of it.

import { Channel } from "../api.js";
import { tell } from "../dom.js";
import { state, subscribe } from "../store.js";
import { points } from "./data.js";
import { Run } from "./run.js";

const SETTINGS = ["rate", "threshold", "fires", "product", "init", "seed", "epochs"];

export const session = { run: null, proof: null, judgement: null, onChange: () => {} };

function channel(name, keep = (reply) => reply) {
  const set = (value) => {
    session[name] = value;
    if (name === "run") judge();
    session.onChange();
  };
  return new Channel(
    (reply) => set(keep(reply)),
    (error) => (set(null), tell(error.message)),
  );
}

const runs = channel("run", (reply) => new Run(reply));
const proofs = channel("proof");
const judgements = channel("judgement");
let judged = {};

export function setup() {
  return { points: points(), ...Object.fromEntries(SETTINGS.map((name) => [name, state[name]])) };
}

export const isTraining = () => runs.busy;
export const step = () => Math.min(state.step, session.run?.length ?? 0);

/** The weights on show, bias last. Those set by hand show before their run has come. */
export function weights() {
  if (Array.isArray(state.init) && !step()) return state.init;
  return session.run?.weightsAt(step()) ?? Array(3 + state.product).fill(0);
}

function judge() {
  const { run } = session;
  if (step() === run?.length && run.inputs.length === points().length) {
    // A run brings the judgement of its last weights, so the two change together during a drag.
    judgements.cancel();
    judged = {};
    session.judgement = run.judgement;
    return;
  }
  const asked = { ...setup(), init: weights() };
  const about = [asked.init, asked.threshold, asked.fires].join();
  if (judged.about === about && judged.points === asked.points) return;
  judged = { about, points: asked.points };
  judgements.follow("points/judge", asked);
}

subscribe((changed, how) => {
  const send = how.gesture ? "follow" : "ask";
  const moved = changed("data", "points", "product");
  if (moved && !how.gesture) {
    // Replies name points by their place in the list, which may now be another point's.
    judgements.cancel();
    judged = {};
    session.proof = null;
    session.judgement &&= { ...session.judgement, wrong: [], stale: true };
  }
  if (how.fresh || changed("product") || !points().length) session.run = null;
  if (!points().length) {
    runs.cancel();
    proofs.cancel();
  } else {
    if (moved || how.fresh) proofs[send]("points/proof", setup());
    if (moved || how.fresh || changed(...SETTINGS)) runs[send]("points/run", setup());
  }
  if (session.run || !points().length) judge();
});
