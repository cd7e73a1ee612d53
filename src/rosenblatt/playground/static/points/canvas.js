// What every drawing on a canvas shares: sharp pixels, the theme's colours and the two shapes.

import { html } from "../dom.js";

const COLOURS = ["ink", "muted", "rule", "card", "blue", "red", "blue-wash", "red-wash", "proof"];

export function readPalette() {
  const probe = document.body.appendChild(html("i"));
  const resolved = (name) => {
    probe.style.color = `var(--${name})`;
    return [name, getComputedStyle(probe).color];
  };
  const palette = Object.fromEntries(COLOURS.map(resolved));
  const { fontFamily, fontSize } = getComputedStyle(document.documentElement);
  probe.remove();
  const scale = parseFloat(fontSize) / 16;
  const font = (size, weight = 400) => `${weight} ${size * scale}px ${fontFamily}`;
  return { ...palette, scale, font, classes: [palette.red, palette.blue] };
}

/** A cleared context that measures in CSS pixels. */
export function prepare(canvas, width, height, density = devicePixelRatio) {
  const pixels = [width, height].map((side) => Math.round(side * density));
  if (canvas.width !== pixels[0] || canvas.height !== pixels[1])
    [canvas.width, canvas.height] = pixels;
  const pen = canvas.getContext("2d");
  pen.reset();
  pen.scale(density, density);
  return Object.assign(pen, { density, lineCap: "round", lineJoin: "round" });
}

export function polygon(path, corners) {
  corners.forEach(([x, y], at) => (at ? path.lineTo(x, y) : path.moveTo(x, y)));
  path.closePath();
}

/** Outline a circle for target 1, or a triangle of about the same area for 0. */
export function shape(pen, [x, y], target, radius) {
  pen.beginPath();
  if (target) return pen.arc(x, y, radius, 0, 2 * Math.PI);
  const [across, down] = [1.2 * radius, 0.72 * radius];
  polygon(pen, [
    [x, y - 1.9 * down],
    [x + across, y + down],
    [x - across, y + down],
  ]);
}

const stamps = new Map();

/** Draw a point. Copying a small picture is far quicker than filling and outlining a shape. */
export function stamp(pen, [x, y], target, hollow, radius, palette) {
  const [colour, half] = [palette.classes[target], Math.ceil(1.6 * radius)];
  const key = `${colour} ${hollow} ${radius.toFixed(1)} ${pen.density}`;
  if (!stamps.has(key)) {
    const own = prepare(html("canvas"), 2 * half, 2 * half, pen.density);
    shape(own, [half, half], target, hollow ? 0.85 * radius : radius);
    own.fillStyle = hollow ? palette.card : colour;
    own.strokeStyle = hollow ? colour : palette.card;
    own.lineWidth = hollow ? Math.max(radius / 3.2, 1.4) : radius / 6;
    own.fill();
    own.stroke();
    stamps.set(key, own.canvas);
  }
  const picture = stamps.get(key);
  const side = picture.width / pen.density;
  const corner = (middle) => Math.round((middle - side / 2) * pen.density) / pen.density;
  pen.drawImage(picture, corner(x), corner(y), side, side);
}

export function stroke(pen, segments, colour, width, dashes = []) {
  pen.beginPath();
  for (const [from, to] of segments) {
    pen.moveTo(...from);
    pen.lineTo(...to);
  }
  Object.assign(pen, { strokeStyle: colour, lineWidth: width });
  pen.setLineDash(dashes);
  pen.stroke();
  pen.setLineDash([]);
}
