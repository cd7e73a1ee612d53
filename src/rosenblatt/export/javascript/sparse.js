const SPARSE_ROW = 'A sparse row maps indices to finite numbers, as in {"3": 0.5}.';

function read(row) {
  if (!isObject(row)) throw new Error(SPARSE_ROW);
  return entries(row);
}

// A feature that training never had is ignored.
STEPS.Pick = ({ names, indices, first, width }) => {
  const listed = (names || indices) && positions(names ?? indices);
  return (values, add) => {
    for (const [key, value] of values) {
      const isNumber = Number.isFinite(value) || typeof value === "boolean";
      if (!isNumber || !(names || /^[+-]?\d+$/.test(key))) throw new Error(SPARSE_ROW);
      const position = listed ? listed.get(names ? key : Number(key)) : key - first;
      if (position >= 0 && position < (listed?.size ?? width)) add(position, Number(value));
    }
  };
};
