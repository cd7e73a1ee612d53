// Says in a sentence or two where things stand, and offers the next thing to try.

import { isOffline, request } from "../api.js";
import { $, setText } from "../dom.js";
import { count, number } from "../format.js";
import { catalogue, passing, state, update } from "../store.js";
import { classes, COLOURS, points, replaceData } from "./data.js";
import { play } from "./player.js";
import { currentFrame, frames, setup } from "./session.js";
import { setProduct, setUnits } from "./settings.js";

const FIRST_UNITS = 40;
const OUTWEIGHED = 100; // times the learning rate: a start so large takes many epochs to undo

const suitedRate = ({ start }) => 10 ** Math.floor(Math.log10(start) - 0.5);

function centre() {
  const [before, { product, units }] = [points(), state];
  request("points/centre", setup(), (centred) => {
    if (points() === before)
      replaceData("file", { ...centred, classes: classes(), product, units });
  });
}

function runLonger({ run }) {
  update({ epochs: run.longer, step: run.length });
  play();
}

const REMEDIES = {
  "Add the product": () => setProduct(true),
  "Add units": () =>
    setUnits(Math.min(Math.max(2 * state.units, FIRST_UNITS), catalogue.limits.units)),
  "Add a bias": () => update({ bias: 1 }),
  "Raise the rate": ({ run }) =>
    update({ rate: Math.min(Number(suitedRate(run).toPrecision(1)), 1e12) }),
  "Lower the rate": () =>
    update({ rate: Math.max(Number((state.rate / 10).toPrecision(6)), 1e-12) }),
  "Centre the points": centre,
  "Run longer": runLonger,
};

$("remedy").addEventListener("click", ({ target }) => {
  if (currentFrame() || frames.problem) REMEDIES[target.textContent](currentFrame());
});

/** The bias moves by the rate alone, so it lags when the points are large, tiny or far out. */
function needsCentring() {
  return [0, 1].some((axis) => {
    const values = points().map((point) => point[axis]);
    const [low, high] = [Math.min(...values), Math.max(...values)];
    return high > low && (high - low > 50 || high - low < 0.5 || low > 0.5 || high < -0.5);
  });
}

function impossible({ frame, proof }) {
  const [one, other] = new Set(proof.points.map((point) => COLOURS[point[2]]));
  if (frame.proof.one_spot) {
    const detail = `The ring holds two points, ${one} and ${other}.`;
    return [
      "impossible",
      "Nothing can separate two colours on one spot.",
      `${detail} Move or erase one.`,
    ];
  }
  const headline = `${state.product ? "Even the product cannot" : "No line can"} separate these points.`;
  if (frame.kept.pocket !== undefined) {
    const detail =
      "The ringed points prove it, so the line never settles. The pocket keeps the best so far, " +
      "and the average is steadier.";
    return ["impossible", headline, detail];
  }
  const detail =
    `The ${proof.points.length} ringed points prove it: a mix of the ${one} and a mix of the ` +
    `${other} meet at one spot, which cannot lie on both sides.`;
  return [
    "impossible",
    headline,
    detail,
    frame.proof.product_helps ? "Add the product" : "Add units",
  ];
}

function unfinished({ run, proof, colours }) {
  const slow = (detail, remedy) => [
    "slow",
    `Not there after ${count(run.mistakes.length, "epoch")}.`,
    detail,
    remedy,
  ];
  const longer = run.longer && run.stop !== "cycle" ? "Run longer" : "";
  if (run.start >= OUTWEIGHED * state.rate) {
    return slow(
      `The learning rate is tiny beside a starting weight or threshold of ${number(run.start, 3)}.`,
      "Raise the rate",
    );
  }
  if (state.units) {
    const more = state.units < catalogue.limits.units;
    return slow(
      "Each further unit lets the boundary bend in one more way.",
      more ? "Add units" : longer,
    );
  }
  if (!state.bias)
    return slow(
      "Without a bias the line cannot move freely, and may never get there.",
      "Add a bias",
    );
  const exists =
    colours.length > 2
      ? "A line parts each pair of colours, so the rule may yet succeed"
      : `A solution exists${proof.plane ? " (dashed)" : ""}, and the rule is sure to reach one`;
  if (needsCentring())
    return slow(`${exists}, but slowly on points of this size.`, "Centre the points");
  return slow(`${exists}. Narrow gaps take longer.`, longer);
}

function descending({ run: { losses } }) {
  if (losses.at(-1) > 2 * losses[0] || losses[0] > 100 * points().length) {
    return [
      "slow",
      "The error grows.",
      "At this learning rate each update overshoots.",
      "Lower the rate",
    ];
  }
  const detail =
    "Every point moves the weights, right or wrong. The best fit need not separate the colours.";
  return ["", "The delta rule lowers the squared error.", detail];
}

function solved({ run, mistakes, colours }) {
  const total = mistakes.reduce((sum, each) => sum + each, 0);
  const effort = `It took ${count(total, "mistake")} in ${count(mistakes.length, "epoch")}.`;
  let next = `Drag a point, and the ${state.units || state.product ? "curve" : "line"} follows.`;
  if (state.units) next = "Only the last layer learnt: the units never change.";
  if (run.tied)
    next = `A point on the line counts as ${COLOURS[colours[Number(state.fires === ">=")]]}, by the tie rule.`;
  return ["solved", "Every point is on its own side.", `${effort} ${next}`];
}

function underWay({ step, colours, neuron }) {
  let headline = `A ${state.product ? "curve" : "line"} can separate ${colours.length > 2 ? "each pair of colours" : "these points"}.`;
  if (state.units) headline = `${count(state.units, "random unit")} can bend the boundary.`;
  if (!step && !neuron.weights.flat().some(Boolean)) {
    return ["", headline, "All weights are 0, so there is no boundary yet. Press Play."];
  }
  const how = state.order === "batch" ? "each epoch’s mistakes move" : "every mistake moves";
  return [
    "",
    headline,
    `${passing.playing ? "The" : "Press Play: the"} neuron visits the points, and ${how} the weights.`,
  ];
}

function silence() {
  if (isOffline())
    return ["slow", "No answer.", "The page will go on by itself when the playground is back."];
  if (!frames.problem) return ["", "Training…", ""];
  return [
    "slow",
    "This cannot be run.",
    frames.problem,
    state.rule === "delta" ? "Lower the rate" : "",
  ];
}

/** A tone, a headline, a detail and perhaps a remedy. */
function describe(scene) {
  const { points, frame, finished } = scene;
  if (!points.length) return ["", "Place some points.", "Choose a colour, then click the plot."];
  if (!frame) return silence();
  const { proof, run, step, wrong } = frame;
  if (points.every((point) => point[2] === points[0][2])) {
    return [
      "",
      `Now add some ${points[0][2] ? "orange" : "blue"} points.`,
      "A line needs two colours to separate.",
    ];
  }
  if (run.losses) return descending(frame);
  if (scene.proof) return impossible(scene);
  if (finished && run.stop === "converged") return solved(frame);
  if (!step && Array.isArray(state.init) && frame.sliders) {
    return wrong.length
      ? [
          "",
          "Your weights.",
          "Slide them until no point is hollow, or press Play to let the rule go on from here.",
        ]
      : ["solved", "You solved it by hand.", "These weights put every point on its own side."];
  }
  if (proof.reason) return ["slow", "It is not known whether a line exists:", `${proof.reason}.`];
  if (!wrong.length && !finished)
    return ["", "No point is wrong now.", "The rule stops after a whole epoch without a mistake."];
  return finished ? unfinished(frame) : underWay(frame);
}

export function showStatus(scene) {
  const [tone, headline, detail, remedy = ""] = describe(scene);
  $("status").dataset.tone = tone;
  setText($("headline"), headline);
  setText($("detail"), detail);
  setText($("remedy"), remedy);
  $("remedy").hidden = !remedy;
}
