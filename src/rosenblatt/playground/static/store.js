// The one state of the page, kept in its address.

import { decode, encode } from "./address.js";
import { tell } from "./dom.js";

const REST = 200; // milliseconds: changing the address is slow, so a gesture does it when it rests

export const catalogue = await (await fetch("api/catalogue")).json();
export const state = {};

const listeners = [];
let timer = null;

/** `listener(changed, how)` hears every change; `changed(...names)` says whether any of them did. */
export function subscribe(listener) {
  listeners.push(listener);
}

/**
 * `how.gesture` marks one of a stream of changes, as in a drag. `how.fresh` replaces the user's
 * points, so it gets an entry in the browser's history, where Back undoes it.
 */
export function update(changes, how = {}) {
  if (how.fresh) write("replaceState");
  const changed = assign(changes);
  if (how.gesture) writeAfter(REST);
  else write(how.fresh ? "pushState" : "replaceState");
  for (const listener of listeners) listener(changed, how);
}

export function readAddress() {
  const { state: read, refused } = decode(location.hash.slice(1), catalogue);
  const parts = refused.join(", ");
  tell(parts && `Part of this link is damaged or over a limit, and was left out: ${parts}.`);
  assign(read);
  for (const listener of listeners) listener(() => true, { fresh: true });
}

function assign(changes) {
  const different = Object.keys(changes).filter((name) => changes[name] !== state[name]);
  Object.assign(state, changes);
  return (...names) => names.some((name) => different.includes(name));
}

function writeAfter(delay) {
  clearTimeout(timer);
  timer = setTimeout(write, delay, "replaceState");
}

function write(method) {
  clearTimeout(timer);
  const fragment = encode(state, catalogue);
  if (fragment === location.hash.slice(1)) return;
  try {
    history[method](null, "", fragment ? `#${fragment}` : location.pathname);
  } catch {
    writeAfter(10 * REST); // Safari refuses a flood of changes
  }
}
