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

export function signed(value) {
  return ["−", "", "+"][Math.sign(value) + 1] + Math.abs(value).toFixed(2);
}

export const whole = (value) => value.toLocaleString("en");

export const count = (value, noun) => `${whole(value)} ${noun}${value === 1 ? "" : "s"}`;
