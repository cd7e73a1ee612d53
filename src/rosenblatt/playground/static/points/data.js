// The points on show: a preset's, until the user edits them or opens a file.

import { tell } from "../dom.js";
import { whole } from "../format.js";
import { catalogue, state, update } from "../store.js";

const preset = () => catalogue.presets[state.data] ?? catalogue.presets.own;

export const points = () => state.points ?? preset().points;
export const names = () => state.names ?? preset().names ?? null;
export const classes = () => state.classes ?? preset().classes ?? null;
export const frame = () => (state.data === "file" && points().length ? null : preset().frame);

export function replaceData(data, { points = null, names = null, classes = null } = {}) {
  const init = Array.isArray(state.init) ? "zeros" : state.init; // they suited the old points
  update({ data, points, names, classes, init, step: 0, epochs: 0 }, { fresh: true });
}

export function addPoint(place, target) {
  const most = catalogue.limits.points;
  if (points().length < most) update({ points: [...points(), [...place, target]], epochs: 0 });
  else tell(`The playground holds ${whole(most)} points at most. Erase some to place more.`);
}

export function movePoint(index, place) {
  update({ points: points().with(index, [...place, points()[index][2]]) }, { gesture: true });
}

export function removePoint(index) {
  update({ points: points().toSpliced(index, 1) });
}
