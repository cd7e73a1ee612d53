// The one state of the page. All that is shown is drawn afresh from it and the server's replies.

import { decode, encode } from "./address.js";

const PACE = 125; // milliseconds between changes of the address, of which browsers refuse a flood

export const catalogue = await (await fetch("api/catalogue")).json();
/** What the address holds. */
export const state = {};
/** What a reload forgets. `held` is the point in hand, and `cursor` the keyboard's place. */
export const passing = { notice: "", playing: false, tool: 1, held: -1, cursor: null, more: false };

const [listeners, painters] = [[], []];
let timer = null;
let frame = null;

/** `listener(how)` hears of every change at once. */
export const subscribe = (listener) => listeners.push(listener);

/** `painter(time)` is called after changes, at most once a frame. */
export const onDraw = (painter) => painters.push(painter);

export function redraw() {
  frame ??= requestAnimationFrame((time) => {
    frame = null;
    for (const painter of painters) painter(time);
  });
}

/**
 * `how.gesture` marks one of a stream of changes, as in a drag. `how.fresh` replaces the user's
 * points, so it gets an entry in the browser's history, where Back undoes it.
 */
export function update(changes, how = {}) {
  if (how.fresh) write();
  Object.assign(state, changes);
  if (how.gesture) timer ??= setTimeout(write, PACE);
  else write(how.fresh ? "pushState" : "replaceState");
  announce(how);
}

export function set(changes) {
  Object.assign(passing, changes);
  redraw();
}

export const tell = (notice) => set({ notice });

export function readAddress() {
  const { state: read, refused } = decode(location.hash.slice(1), catalogue);
  const parts = refused.join(", ");
  tell(parts && `Part of this link is damaged or over a limit, and was left out: ${parts}.`);
  // The theme is the reader's, so Back leaves it alone. Only a new link that names one changes it.
  const keepTheme = state.theme && (history.state || read.theme === "auto");
  Object.assign(state, read, keepTheme ? { theme: state.theme } : {});
  if (!parts) write();
  announce({ fresh: true });
}

function announce(how) {
  for (const listener of listeners) listener(how);
  redraw();
}

function write(method = "replaceState") {
  clearTimeout(timer);
  timer = null;
  const fragment = encode(state, catalogue);
  if (history.state && fragment === location.hash.slice(1)) return;
  try {
    history[method]("written", "", fragment ? `#${fragment}` : location.pathname);
  } catch {
    timer = setTimeout(write, 16 * PACE);
  }
}

// Whoever leaves for the address bar, or reloads, gets the step on the screen.
for (const type of ["blur", "beforeunload"]) addEventListener(type, () => timer && write());
