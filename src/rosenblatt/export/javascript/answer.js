// By kind, a function that prepares a step. What it returns takes the row and `add`, which it calls
// with the position and value of each of the step's features that is not 0.
const STEPS = {};
let prepared;

/**
 * Answer one row: an object of cells by column, a text, an object of sparse values, or a picture
 * as rows of ink. A row that cannot be read as the model's were throws an Error that says why.
 *
 * @returns {{prediction: *, score: number, probabilities: ?Object<string, number>}}
 */
export function predict(row) {
  prepared ??= {
    steps: MODEL.steps.map((step) => STEPS[step.kind](step)),
    slots: positions(MODEL.kept),
  };
  const input = read(row);
  if (input === null) return { prediction: MODEL.blank, score: NaN, probabilities: null };

  const [{ weights }, { slots }, lastKept] = [MODEL, prepared, MODEL.kept.at(-1) ?? -1];
  const sums = MODEL.bias.slice();
  const kept = new Float64Array(MODEL.kept.length);
  let start;
  const add = (position, value) => {
    const feature = start + position;
    const first = feature * sums.length;
    for (let at = 0; at < sums.length; at++) sums[at] += value * weights[first + at];
    if (feature <= lastKept && slots.has(feature)) kept[slots.get(feature)] = value;
  };
  prepared.steps.forEach((run, at) => {
    start = MODEL.steps[at].start;
    run(input, add, kept);
  });
  return answer(sums);
}

/** The labels that `prediction` can be, in the model's order. */
export const classes = Object.freeze([...MODEL.labels]);

function answer(sums) {
  // Two classes share one neuron, which speaks for the second. A tie goes to the earlier class.
  const scores = sums.length === 1 ? [0, sums[0]] : sums;
  const [best, second] = [...scores].sort((a, b) => b - a);
  const score = sums.length === 1 ? sums[0] : best - second;
  if (!(sums.every(Number.isFinite) && Number.isFinite(score))) {
    throw new Error("The values are so large that the score overflows. Check their units.");
  }
  const prediction = MODEL.labels[scores.indexOf(best)];
  return { prediction, score, probabilities: MODEL.calibration && probabilities(scores) };
}

function probabilities(scores) {
  const [slope, intercept] = MODEL.calibration;
  const odds = scores.map((score) => slope * score);
  if (odds.length === 2) odds[1] += intercept;
  const highest = odds.reduce((a, b) => Math.max(a, b));
  const shares = odds.map((each) => Math.exp(each - highest));
  const total = shares.reduce((a, b) => a + b);
  return Object.fromEntries(MODEL.names.map((name, at) => [name, shares[at] / total]));
}

function positions(items, first = 0) {
  return new Map(items.map((item, at) => [item, first + at]));
}

function clip(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

// Halves go to the even neighbour, as in NumPy.
function round(value) {
  const up = Math.round(value);
  return up - value === 0.5 && up % 2 ? up - 1 : up;
}

function isObject(value) {
  return value instanceof Map || Object.prototype.toString.call(value) === "[object Object]";
}

function entries(object) {
  const all =
    object instanceof Map
      ? Array.from(object, ([key, value]) => [String(key), value])
      : Object.keys(object).map((key) => [key, object[key]]);
  return all.filter((entry) => entry[1] !== undefined);
}
