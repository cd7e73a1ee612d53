// Numbers as they are written on paper.

export const minus = (text) => text.replace(/(^|[\s(])-/g, "$1−");

export function number(value, digits = 6) {
  const size = Math.abs(value);
  if (size >= 1e7 || (size && size < 1e-5)) {
    return minus(value.toExponential(Math.min(digits, 3) - 1).replace("e+", "e"));
  }
  return minus(
    String(size >= 10 ** digits ? Math.round(value) : Number(value.toPrecision(digits))),
  );
}

/** A number that follows an operator. */
export const factor = (value) => (value < 0 ? `(${number(value)})` : number(value));

export function signed(value) {
  const size = Math.abs(value).toFixed(2);
  return Number(size) ? (value < 0 ? "−" : "+") + size : size;
}

export const whole = (value) => value.toLocaleString("en");

export const count = (value, noun) => `${whole(value)} ${noun}${value === 1 ? "" : "s"}`;
