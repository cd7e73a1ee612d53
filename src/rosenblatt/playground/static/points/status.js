// Says in a sentence or two where things stand, and offers the next thing to try.

import { Channel } from "../api.js";
import { $, setText } from "../dom.js";
import { count } from "../format.js";
import { state, subscribe, update } from "../store.js";
import { names, replaceData, classes } from "./data.js";
import { play } from "./player.js";
import { session, setup } from "./session.js";
import { setProduct } from "./settings.js";

const centring = new Channel((reply) => replaceData("file", { ...reply, classes: classes() }));
subscribe((changed) => changed("data", "points") && centring.cancel());

const REMEDIES = {
  "Add the product": () => setProduct(true),
  "Centre the points": () => centring.ask("points/centre", { ...setup(), names: names() ?? [] }),
  "Run longer": () => {
    update({ epochs: session.run.longer, step: session.run.length });
    play();
  },
};

$("remedy").addEventListener("click", ({ target }) => REMEDIES[target.textContent]());

/** The bias moves by the rate alone, so it lags when the points are large, tiny or far out. */
function needsCentring(points) {
  return [0, 1].some((axis) => {
    const values = points.map((point) => point[axis]);
    const [low, high] = [Math.min(...values), Math.max(...values)];
    return high > low && (high - low > 50 || high - low < 0.5 || low > 0.5 || high < -0.5);
  });
}

function impossible({ proof }) {
  const detail =
    `The ${proof.rows.length} ringed points prove it: a mix of the blue and a mix of the red ` +
    "meet at one spot, which cannot lie on both sides.";
  const headline = state.product
    ? "Even the product cannot separate these points."
    : "No line can separate these points.";
  return ["impossible", headline, detail, state.product ? "" : "Add the product"];
}

function unfinished({ run, points }) {
  const headline = `Not there after ${count(run.mistakes.length, "epoch")}.`;
  const exists = "A solution exists (dashed), and the rule is sure to reach one";
  if (needsCentring(points)) {
    return ["slow", headline, `${exists}, but slowly on points of this size.`, "Centre the points"];
  }
  return ["slow", headline, `${exists}. Narrow gaps take longer.`, run.longer ? "Run longer" : ""];
}

/** A tone, a headline, a detail and perhaps a remedy; or null until the server has answered. */
function describe(scene) {
  const { points, proof, run, step, finished, judgement, weights } = scene;
  if (!points.length) return ["", "Place some points.", "Choose blue or red, then click the plot."];
  if (proof?.separable === false) return impossible(scene);
  if (!proof || !run) return null;
  if (points.every((point) => point[2] === points[0][2])) {
    return [
      "",
      `Now add some ${points[0][2] ? "red" : "blue"} points.`,
      "A line needs two colours to separate.",
    ];
  }
  if (finished && run.stop === "converged") {
    const effort = `${count(run.updates[step], "mistake")} in ${count(run.mistakes.length, "epoch")}`;
    const tied = run.sums.slice(-run.inputs.length).includes(run.threshold);
    const next = tied
      ? `A point on the line counts as ${run.fires === ">" ? "red" : "blue"}, by the tie rule.`
      : "Drag a point, and the line follows.";
    return ["solved", "Every point is on its own side.", `It took ${effort}. ${next}`];
  }
  const flawless = judgement?.wrong.length === 0 && !judgement.stale;
  if (!step && Array.isArray(state.init)) {
    return flawless
      ? ["solved", "You solved it by hand.", "These weights put every point on its own side."]
      : [
          "",
          "Your weights.",
          "Slide them until no point is hollow, or press Play to let the rule go on from here.",
        ];
  }
  if (proof.separable === null)
    return ["slow", "It is not known whether a line exists:", `${proof.reason}.`];
  if (finished) return unfinished(scene);
  if (flawless)
    return ["", "No point is wrong now.", "The rule stops after a whole epoch without a mistake."];
  const headline = `A ${state.product ? "curve" : "line"} can separate these points.`;
  if (!step && !weights.some(Boolean)) {
    return [
      "",
      headline,
      "All weights are 0, so there is none yet. Press Play, or slide the weights yourself.",
    ];
  }
  return [
    "",
    headline,
    `${scene.playing ? "The" : "Press Play: the"} neuron visits each point, and every mistake moves the weights.`,
  ];
}

export function showStatus(scene) {
  const found = describe(scene);
  // While a large run is on its way, the last verdict must not pass for this one's.
  $("status").classList.toggle("waiting", !found);
  if (!found) return;
  const [tone, headline, detail, remedy = ""] = found;
  $("status").dataset.tone = tone;
  setText($("headline"), headline);
  setText($("detail"), detail);
  setText($("remedy"), remedy);
  $("remedy").hidden = !remedy;
}
