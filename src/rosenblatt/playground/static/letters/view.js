// The Letters view: a drawing, the model's reading of it, and teaching by example.

import { Channel, save } from "../api.js";
import { $, html, radios, setText, svg, tell } from "../dom.js";
import { count, signed, whole } from "../format.js";
import { catalogue, state, subscribe, update } from "../store.js";
import { BLANK, glyph, numberMap, paintable } from "./grid.js";

const { alphabet, limits } = catalogue;

const pixels = () => state.pixels ?? alphabet[state.letter];
/** Examples belong to the detector that they were given to. */
const examples = () => state.examples.filter(([letter]) => letter === state.letter);
const lesson = () => ({ letter: state.letter, examples: examples().map(([, ...rest]) => rest) });
const article = (letter) => ("AEFHILMNORSX".includes(letter) ? `an ${letter}` : `a ${letter}`);

const showDrawing = paintable($("drawing"), (at, inked) => {
  update({ pixels: [...pixels()].with(at, Number(inked)).join("") }, { gesture: true });
});
const showWeights = numberMap($("weight-map"));
const showContributions = numberMap($("contributions"));

for (const [letter, picture] of Object.entries(alphabet)) {
  const input = html("input", { type: "radio", name: "letter", value: letter });
  $("alphabet").append(html("label", {}, input, glyph(picture), letter));
}
const showLetter = radios("letter", (letter) => update({ letter }));

function showAnswer(tone, verdict, because) {
  $("answer").dataset.tone = tone;
  setText($("verdict"), verdict);
  setText($("because"), because);
}

function showReading(reading, asked) {
  const { letter, weights, bias, score, fires } = reading;
  const largest = Math.max(...weights.map(Math.abs)) || 1;
  showWeights(weights, largest);
  showContributions(reading.contributions, largest);
  setText(
    $("rescaled"),
    reading.rescaled ? "A small drawing is first enlarged to fill the grid." : "",
  );
  if (score === null) showAnswer("", "Blank", "There is no ink to read.");
  else if (fires)
    showAnswer("blue", `It’s ${article(letter)}`, "The score is above the threshold.");
  else showAnswer("red", `Not ${article(letter)}`, "The score is not above the threshold.");
  setText($("ink"), signed(reading.ink));
  setText($("bias"), signed(bias));
  setText($("score"), score === null ? "none" : signed(score));
  const reach = weights.reduce((sum, weight) => sum + Math.abs(weight), 0) / 2;
  $("score-bar").style.setProperty("--score", Math.min(Math.max((score ?? 0) / reach, -1), 1));

  const wanted = [
    ...Object.keys(alphabet).map((name) => name === letter),
    ...asked.examples.map(([, itIs]) => itIs),
  ];
  const right = [...reading.alphabet, ...reading.examples].filter(
    (each, at) => each === wanted[at],
  );
  const yours = asked.examples.length
    ? `, ${count(asked.examples.length, "drawing")} of yours`
    : "";
  setText(
    $("training"),
    `Trained for ${count(reading.epochs, "epoch")} on the alphabet${yours} and ${whole(reading.copies)} ` +
      `damaged copies. It gets ${right.length} of the ${wanted.length} originals right.`,
  );
}

const readings = new Channel(showReading, (error) => {
  showAnswer("", "No answer", "");
  tell(error.message);
});
const noise = new Channel((reply) => update(reply));
let taught = null;

function showExamples() {
  const items = examples().map((example) => {
    const [, picture, itIs] = example;
    const what = `${itIs ? "" : "not "}${state.letter}`;
    const show = html("button", { "aria-label": `Show example: ${what}` }, glyph(picture), what);
    const cross = svg("svg", {}, svg("use", { href: "icons.svg#close" }));
    const remove = html("button", { "aria-label": `Remove example: ${what}` }, cross);
    show.addEventListener("click", () => update({ pixels: picture }));
    remove.addEventListener("click", () => {
      update({ examples: state.examples.filter((other) => other !== example) });
    });
    return html("li", { class: itIs ? "blue" : "red" }, show, remove);
  });
  $("examples").replaceChildren(...items);
}

function teach(itIs) {
  const others = state.examples.filter((each) => each[0] !== state.letter || each[1] !== pixels());
  if (others.length < limits.examples)
    update({ examples: [...others, [state.letter, pixels(), itIs]] });
  else tell(`The playground holds ${limits.examples} examples at most. Remove some to add more.`);
}

$("teach-yes").addEventListener("click", () => teach(true));
$("teach-no").addEventListener("click", () => teach(false));
$("clear").addEventListener("click", () => update({ pixels: BLANK }));
$("reset").addEventListener("click", () => update({ pixels: null }));
$("noise").addEventListener("click", () => noise.ask("letters/noise", { pixels: pixels() }));
$("save-model").addEventListener("click", () =>
  save("letters/model", lesson(), `${state.letter}.model`),
);

subscribe((changed) => {
  if (state.view !== "letters" || !changed("view", "letter", "pixels", "examples")) return;
  noise.cancel();
  showDrawing(pixels());
  for (const id of ["teach-yes", "teach-no"]) $(id).disabled = pixels() === BLANK;
  const question = ["letters/read", { ...lesson(), pixels: pixels() }];
  const now = JSON.stringify(lesson());
  if (taught === now) return readings.follow(...question);

  showAnswer("working", "Training…", taught ? "" : "The first time takes a few seconds.");
  taught = now;
  showLetter(state.letter);
  showExamples();
  setText($("teach-yes").lastElementChild, `This is ${article(state.letter)}`);
  setText($("teach-no").lastElementChild, `This is not ${article(state.letter)}`);
  setText($("command"), `rosenblatt predict ${state.letter}.model letters`);
  readings.ask(...question);
});
