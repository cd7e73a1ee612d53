STEPS.Terms = (step) => {
  const pattern = new RegExp(step.pattern, "gu");
  const terms = positions(step.terms);
  const grams = positions(step.grams, step.terms.length);
  return (cells, add) => {
    const text = textOf(cells, step.column).normalize("NFKC").toLowerCase();
    const tokens = text.replaceAll("\u2019", "'").match(pattern) ?? [];
    addCounts(termsOf(tokens), terms, step.idf, add);
    if (grams.size) addCounts(gramsOf(tokens, step), grams, step.idf, add);
  };
};

function* termsOf(tokens) {
  yield* tokens;
  for (let at = 1; at < tokens.length; at++) yield `${tokens[at - 1]} ${tokens[at]}`;
}

function* gramsOf(tokens, { lengths, longest }) {
  for (const token of tokens) {
    const chars = [" ", ...[...token].slice(0, longest), " "];
    for (const size of lengths) {
      for (let at = 0; at + size <= chars.length; at++) yield chars.slice(at, at + size).join("");
    }
  }
}

// Sublinear TF-IDF at unit length, or with no `idf` 1 for each that is there.
function addCounts(found, known, idf, add) {
  const counts = new Map();
  for (const each of found) {
    const position = known.get(each);
    if (position !== undefined) counts.set(position, (counts.get(position) ?? 0) + 1);
  }
  const weighted = (position) => (1 + Math.log(counts.get(position))) * idf[position];
  let squares = 0;
  for (const position of counts.keys()) squares += weighted(position) ** 2;
  for (const position of counts.keys()) {
    add(position, idf.length ? weighted(position) / Math.sqrt(squares) : 1);
  }
}
