// Opening a table and choosing its columns.

import { Channel } from "../api.js";
import { $, html, setText, tell } from "../dom.js";
import { count } from "../format.js";
import { catalogue, update } from "../store.js";
import { replaceData } from "./data.js";

const dialog = $("table");
const selects = [...dialog.querySelectorAll("select")];
let file = null;
let table = null;

const reading = new Channel(show, (error) => (dialog.close(), tell(error.message)));

function read(chosen) {
  $("table-use").disabled = true;
  setText($("table-use"), "Reading…");
  reading.ask(`table?${new URLSearchParams({ ...chosen, name: file.name })}`, file);
}

function show(reply) {
  table = reply;
  for (const select of selects) {
    // A column that the reader refuses as the label leaves the choice of another open.
    if (select.name === "target" && !reply.choices.target) continue;
    const choices = reply.choices[select.name] ?? [];
    const chosen = reply.chosen[select.name];
    select.replaceChildren(
      ...choices.map((name) => new Option(name, name, false, name === chosen)),
    );
    select.disabled = !choices.length;
  }
  setText($("table-problem"), reply.problem ?? "");
  $("table-notes").replaceChildren(...reply.notes.map((note) => html("li", {}, note)));
  setText($("table-use"), `Plot ${count(reply.points.length, "point")}`);
  $("table-use").disabled = !reply.points.length;
}

function open(given) {
  const most = catalogue.limits.bytes;
  if (given.size > most) {
    return tell(
      `${given.name} is over the limit of ${most >> 20} MB. Open a part of it, or use: rosenblatt train`,
    );
  }
  file = given;
  tell("");
  setText($("table-name"), file.name);
  show({ choices: { target: [] }, chosen: {}, notes: [], points: [] });
  dialog.showModal();
  read({});
}

dialog.addEventListener("change", () => {
  read(
    Object.fromEntries(
      selects.filter(({ value }) => value).map(({ name, value }) => [name, value]),
    ),
  );
});
$("table-cancel").addEventListener("click", () => dialog.close());
$("table-use").addEventListener("click", () => {
  dialog.close();
  update({ view: "points" });
  replaceData("file", table);
});

$("open").addEventListener("click", () => $("file").click());
$("file").addEventListener("change", ({ target }) => {
  if (target.files.length) open(target.files[0]);
  target.value = "";
});

function onFileDrag(type, over, action = () => {}) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", over);
    action(event.dataTransfer.files);
  });
}

onFileDrag("dragover", true);
onFileDrag("dragleave", false);
onFileDrag("drop", false, (files) => files.length && open(files[0]));
