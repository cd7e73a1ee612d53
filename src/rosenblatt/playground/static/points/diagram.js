// The neuron as a diagram: inputs, weights, the sum against the threshold, and the output.

import { $, setText, svg } from "../dom.js";
import { number } from "../format.js";

const [INPUT, WEIGHT, SUM, OUTPUT, MIDDLE] = [66, 150, 256, 336, 75];

let parts = null;

const label = (x, y, kind, text = "") => svg("text", { x, y, class: kind }, text);

function build(count) {
  const symbols = [...["x₁", "x₂", "x₁x₂"].slice(0, count - 1), "1"];
  const inputs = symbols.map((symbol, at) => {
    const y = MIDDLE + (at - (count - 1) / 2) * (count > 3 ? 37 : 50);
    const d = `M${INPUT} ${y}H${WEIGHT + 40}C${SUM - 30} ${y} ${SUM - 50} ${MIDDLE} ${SUM} ${MIDDLE}`;
    return {
      wire: svg("path", { d }),
      node: svg("circle", { cx: INPUT, cy: y, r: 16, class: "node" }),
      symbol: label(INPUT, y, symbol.length > 2 ? "symbol small" : "symbol", symbol),
      value: label(INPUT - 22, y, "value"),
      pill: svg("rect", { y: y - 11, height: 22, rx: 11, class: "pill" }),
      weight: label(WEIGHT, y, "weight"),
    };
  });
  const rest = {
    axon: svg("path", { d: `M${SUM} ${MIDDLE}H${OUTPUT}`, class: "axon" }),
    body: svg("circle", { cx: SUM, cy: MIDDLE, r: 29, class: "node body" }),
    sum: label(SUM, MIDDLE, "symbol"),
    test: label(SUM, MIDDLE + 43, "note"),
    lamp: svg("path"),
    output: label(OUTPUT, MIDDLE, "symbol"),
    caption: label(OUTPUT, MIDDLE + 43, "note", "output"),
  };
  $("neuron").replaceChildren(...[...inputs, rest].flatMap(Object.values));
  return { inputs, ...rest };
}

export function showDiagram({ weights, visit, threshold, fires }) {
  if (parts?.inputs.length !== weights.length) parts = build(weights.length);
  const largest = Math.max(...weights.map(Math.abs)) || 1;
  parts.inputs.forEach(({ wire, value, pill, weight }, at) => {
    wire.setAttribute("class", `wire ${["red", "", "blue"][Math.sign(weights[at]) + 1]}`);
    wire.setAttribute("stroke-width", 1.5 + (5 * Math.abs(weights[at])) / largest);
    setText(value, at < visit?.inputs.length ? number(visit.inputs[at], 3) : "");
    const moved = visit && visit.before[at] !== weights[at];
    const text = (moved ? `${number(visit.before[at], 3)} → ` : "") + number(weights[at], 3);
    const width = Math.max(7 * text.length + 14, 44);
    setText(weight, text);
    pill.setAttribute("x", WEIGHT - width / 2);
    pill.setAttribute("width", width);
    pill.classList.toggle("moved", Boolean(moved));
  });
  setText(parts.sum, visit ? number(visit.sum, 3) : "Σ");
  parts.sum.classList.toggle("small", parts.sum.textContent.length > 6);
  setText(parts.test, `sum ${fires === ">" ? ">" : "≥"} ${number(threshold, 3)}?`);
  const circle = `M${OUTPUT - 17} ${MIDDLE}a17 17 0 1 0 34 0a17 17 0 1 0-34 0`;
  parts.lamp.setAttribute(
    "d",
    visit?.output === 0 ? `M${OUTPUT} ${MIDDLE - 23}l20 35h-40z` : circle,
  );
  parts.lamp.setAttribute("class", visit ? `lamp ${visit.output ? "blue" : "red"}` : "node");
  parts.output.classList.toggle("lit", Boolean(visit));
  setText(parts.output, visit ? String(visit.output) : "?");
}
