// Starts both views, and switches between them and between themes.

import { $, radios, tell } from "./dom.js";
import "./letters/view.js";
import "./points/view.js";
import { readAddress, state, subscribe, update } from "./store.js";

const showView = radios("view", (view) => update({ view }));
const prefersDark = matchMedia("(prefers-color-scheme: dark)");

$("theme").addEventListener("click", () => {
  const other = prefersDark.matches ? "light" : "dark";
  update({ theme: state.theme === other ? "auto" : other });
});
$("message").lastElementChild.addEventListener("click", () => tell(""));

subscribe((changed) => {
  if (!changed("view", "theme")) return;
  document.documentElement.dataset.theme = state.theme;
  showView(state.view);
  for (const view of document.querySelectorAll("main")) view.hidden = view.id !== state.view;
});

addEventListener("hashchange", readAddress);
readAddress();
