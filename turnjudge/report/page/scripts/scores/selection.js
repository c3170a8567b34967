// Which calls pass the search and the filters, and in what order.

const FILTER_KINDS = ["is", "has", "from", "to"];
const filterName = (kind, column) => `${kind}:${column.name}`;
const filterNames = (column) => FILTER_KINDS.map((kind) => filterName(kind, column));
const isFiltered = (column) => filterNames(column).some(chosen);
const noFilters = () =>
  Object.fromEntries(["q", "judged", "page", ...columns.flatMap(filterNames)].map((name) => [name, null]));

/** A column's value in the form that orders it. Days are ISO dates, which order as text. */
const comparable = (column, text) => (column.kind === "number" ? Number(text) : text);

function columnTest(column) {
  const [is, has, from, to] = filterNames(column).map(chosen);
  const passes = column.values.map((text) => {
    const value = comparable(column, text);
    const within = (!from || value >= comparable(column, from)) && (!to || value <= comparable(column, to));
    return within && (!is || text === is) && text.toLowerCase().includes(has.toLowerCase());
  });
  return (call) => passes[column.codes[call.place]];
}

async function selectedCalls() {
  const tests = columns.filter(isFiltered).map(columnTest);
  const judged = chosen("judged");
  if (judged === "flagged") tests.push((call) => call.turningTurn != null);
  else if (judged) tests.push((call) => call.p != null && call.bad === Number(judged === "dissatisfied"));
  tests.push(await termsTest());
  return calls.filter((call) => tests.every((test) => test(call)));
}

/** A column's values are in order. */
const placeIn = (column, call) => (valueIn(column, call) == null ? null : column.codes[call.place]);
const SORT_KEYS = new Map([
  ["rating", (call) => (call.p == null ? null : call.place)],
  ["turning", (call) => call.turningPoint ?? call.turningTurn],
  ["survey", surveyOf],
  ...["id", "share", "length", "count"].map((name) => [name, (call) => call[name]]),
  ...columns.map((column) => [`own:${column.name}`, (call) => placeIn(column, call)]),
]);
const sortName = () => (SORT_KEYS.has(chosen("sort")) ? chosen("sort") : "rating");

/** Calls without a value come last either way, and ties stay worst first. */
function sorted(some) {
  const [key, direction] = [SORT_KEYS.get(sortName()), chosen("down") ? -1 : 1];
  const order = ([one], [other]) => {
    if (one == null || other == null) return (one == null) - (other == null);
    return direction * (typeof one === "string" ? naturalOrder(one, other) : one - other);
  };
  return some
    .map((call) => [key(call), call])
    .sort(order)
    .map(([, call]) => call);
}
