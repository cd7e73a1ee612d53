// An exponent needs its sign, so that a code such as 1E5 stays a word; 1,000 stays one too.
const NUMERAL = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*)|,(\d{1,2}))?(?:[eE]([+-]\d{1,3}))?$/;

STEPS.Lookup = (step) => {
  const [exact, loose, foldings] = [step.exact, step.loose, step.foldings].map((e) => new Map(e));
  return (cells, add) => {
    const text = tidy(textOf(cells, step.column));
    const position = exact.get(text) ?? loose.get(keyOf(text, foldings));
    if (position !== undefined) add(position, 1);
  };
};

function tidy(text) {
  const words = text.split(/[\p{White_Space}\x1c-\x1f]+/u).filter(Boolean);
  const narrow = (char) => String.fromCharCode(char.charCodeAt(0) - 0xfee0);
  return words.join(" ").normalize("NFC").replace(/[\uff01-\uff5e]/g, narrow);
}

// What the spellings of a category share: a number's digits and power of ten, or the folded text.
function keyOf(text, foldings) {
  const [numeral, sign, whole, point, comma, power = 0] =
    NUMERAL.exec(text.replaceAll("\u2212", "-")) ?? [];
  if (numeral) {
    const fraction = point ?? comma ?? "";
    const digits = (whole + fraction).replace(/^0+/, "");
    let end = digits.length;
    while (digits[end - 1] === "0") end--;
    if (!end) return " e0";
    const exponent = power - fraction.length + digits.length - end;
    return ` ${sign === "-" ? "-" : ""}${digits.slice(0, end)}e${exponent}`;
  }
  const chars = [...text];
  return chars.length === 1 ? text : chars.map((char) => foldings.get(char) ?? char).join("");
}
