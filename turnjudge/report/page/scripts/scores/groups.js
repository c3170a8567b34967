// Dividing calls by a column. Its values are in order, so each group is a run of them: {names, firsts}.

/** The [name, title] of each way to divide by a column, the most fitting first. */
const waysToGroup = (column) => [
  ...Object.keys(column.ways).map((way) => [way, capitalised(way)]),
  ...(column.kind === "text" ? [] : [["split", "Before and after"]]),
];

const middleValue = (column) => column.values[column.values.length >> 1];

function runsOf(column, way, splitAt) {
  if (way !== "split") return column.ways[way] ?? { names: column.values, firsts: d3.range(column.values.length) };
  const earlier = d3.sum(column.values, (text) => comparable(column, text) < comparable(column, splitAt));
  return {
    names: [`${column.kind === "date" ? "Before" : "Below"} ${splitAt}`, `From ${splitAt}`],
    firsts: [0, earlier],
  };
}

/** The groups that hold any of the calls, in the column's order. Calls without a value are in none. */
function groupsOf(some, column, way, splitAt) {
  const { names, firsts } = runsOf(column, way, splitAt);
  const members = d3.group(some, (call) => d3.bisectRight(firsts, column.codes[call.place]) - 1);
  return names.flatMap((name, place) => (members.has(place) ? [{ name, calls: members.get(place) }] : []));
}
