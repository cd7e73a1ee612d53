// One step of the rule, written out with the server's numbers.

import { $, html, setText } from "../dom.js";
import { factor, number, whole } from "../format.js";
import { weightNames } from "./weights.js";

let shown = null;

/** The rule in symbols, for before the first step. */
function inSymbols({ weights, fires }) {
  const symbols = ["x₁", "x₂", "x₁x₂"].slice(0, weights.length - 1);
  const names = weightNames(weights.length);
  const terms = symbols.map((symbol, at) => `${names[at]} × ${symbol}`);
  return [
    ["Point", "each in turn; blue has target 1, red 0"],
    ["Sum", `each weight × its input, and the bias\n= ${terms.join(" + ")} + bias`],
    ["Output", `1 if sum ${fires === ">" ? ">" : "≥"} threshold, else 0`],
    ["Error", "target − output"],
    ...names.map((name, at) => [name, `${name} + rate × error × ${symbols[at] ?? 1}`]),
  ];
}

function inNumbers({ run, visit }) {
  const { row, inputs, target, sum, output, error, before, after } = visit;
  const lead = (value, at) => (at ? factor(value) : number(value));
  const terms = inputs.map((input, at) => `${lead(before[at], at)} × ${factor(input)}`);
  const sign = (run.fires === ">" ? ["≤", ">"] : ["<", "≥"])[output];
  const mark = html("i", { class: `mark ${target ? "blue" : "red"}` });
  const place = inputs.slice(0, 2).map((input) => number(input));
  const change = (at) => `${number(run.rate)} × ${factor(error)} × ${factor(inputs[at] ?? 1)}`;
  // The first line has room for two terms and the bias. A product's term goes on the second.
  const [first, second, ...rest] = [...terms, factor(before.at(-1))];
  const working = `${first} + ${second}${rest.length > 1 ? "\n" : " "}+ ${rest.join(" + ")}`;
  return [
    ["Point", [mark, `(${place.join(", ")}), number ${whole(row + 1)}, has target `], target],
    ["Sum", `${working}${rest.length > 1 ? " " : "\n"}= `, sum],
    ["Output", `${number(sum)} ${sign} ${number(run.threshold)}, so `, output],
    ["Error", `${target} − ${output} = `, error],
    ...weightNames(after.length).map((name, at) => [
      name,
      error ? `${number(before[at])} + ${change(at)} = ` : "stays at ",
      after[at],
    ]),
  ];
}

export function showArithmetic(scene) {
  const { run, step, visit, fires, weights } = scene;
  const about = `${step} ${fires} ${weights.length}`;
  if (shown?.run === run && shown.about === about) return;
  shown = { run, about };
  setText(
    $("outcome"),
    visit ? (visit.error ? "Wrong: the weights move" : "Right: no change") : "",
  );
  $("outcome").className = visit?.error ? "wrong" : "";
  const lines = (visit ? inNumbers : inSymbols)(scene).flatMap(([name, working, result]) => [
    html("dt", {}, name),
    html("dd", {}, ...[working].flat(), html("b", {}, result === undefined ? "" : number(result))),
  ]);
  $("arithmetic").replaceChildren(...lines);
}
