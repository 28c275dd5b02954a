// Whether an answer is one that the specification allows, given the reference's.
// Errors may come in any order, and of those under one nulled parent only a cause need be told.

const show = JSON.stringify;
const brief = (value) => show(value).slice(0, 300);
const pathOf = (error) => error.path ?? [];

/** Returns the first difference as a kind and its details, or nothing. */
export function compare(query, answer, { data, errors, possible, nullable }) {
  const difference = firstDifference(answer.data, data, "data");
  if (difference) return difference;
  if (answer.errors?.length === 0) return ["`errors` is empty", ""];

  const told = answer.errors ?? [];
  const untold = new Map(possible.map((error) => [show(pathOf(error)), error]));
  for (const error of told) {
    const expected = untold.get(show(pathOf(error)));
    if (!untold.delete(show(pathOf(error)))) {
      const paths = show(possible.map(pathOf));
      return ["an error is repeated, or has a wrong path", `${show(error)}; expected ${paths}`];
    }
    // graphql-js words and places its own errors, about arguments, in its own way.
    if (!expected.originalError?.isFromField) continue;
    const details = `${show(error)}; expected ${show(expected)}`;
    if (error.message !== expected.message || error.extensions?.code !== expected.extensions.code) {
      return ["an error is not the field's own", details];
    }
    if (!isAt(query, error.locations?.[0], expected)) return ["an error's location differs", details];
  }

  for (const error of errors) {
    const hole = nullAbove(data, pathOf(error));
    if (!told.some((it) => reaches(pathOf(it), hole, nullable))) {
      return ["no error explains a null", `at ${show(hole)}; got ${show(told)}`];
    }
  }
}

function firstDifference(actual, expected, path) {
  if (show(actual) === show(expected)) return undefined;
  const details = `at ${path}: ${brief(actual)}; expected ${brief(expected)}`;
  if (actual === null) return ["a value is null", details];
  if (expected === null) return ["a value should be null", details];
  if (typeof actual !== "object" || typeof expected !== "object") return ["a value differs", details];
  const [keys, wanted] = [Object.keys(actual), Object.keys(expected)];
  if (show(keys) !== show(wanted)) {
    const isOrder = show(keys.toSorted()) === show(wanted.toSorted());
    return [isOrder ? "keys are out of order" : "keys or items differ", details];
  }
  return keys.map((key) => firstDifference(actual[key], expected[key], `${path}.${key}`)).find(Boolean);
}

/** The path of the null that stands in `data` for an error at `path`. */
function nullAbove(data, path) {
  let length = 0;
  for (let value = data; value !== null; length += 1) value = value[path[length]];
  return path.slice(0, length);
}

/** Whether an error at `path` passes up as far as `hole`. */
function reaches(path, hole, nullable) {
  const stopsAt = (_, index) =>
    index >= hole.length && nullable.has(path.slice(0, index + 1).join("."));
  return hole.every((key, index) => key === path[index]) && !path.some(stopsAt);
}

/** The specification counts columns in characters, and graphql-js in UTF-16 units. */
function isAt(query, location, expected) {
  const [{ line, column }] = expected.locations;
  const before = query.split(/\r\n|\r|\n/)[line - 1].slice(0, column - 1);
  return location?.line === line && location.column === [...before].length + 1;
}
