// Dividing calls by a column: by its values, by ranges of a number, or by periods.

const isoDay = d3.utcFormat("%Y-%m-%d");

/** The [name, title] of each way to divide by a column, the most fitting first. */
function waysToGroup(column) {
  const each = ["value", column.kind === "date" ? "Day" : "Value"];
  if (column.kind === "text") return [each];
  const split = ["split", "Before and after"];
  if (column.kind === "number") {
    const ranges = ["range", "Range"];
    return hasFewValues(column) ? [each, ranges, split] : [ranges, each, split];
  }
  const [week, month] = [
    ["week", "Week"],
    ["month", "Month"],
  ];
  const days = d3.utcDay.count(...d3.extent(column.values, (day) => new Date(day)));
  return [...(days <= 14 ? [each, week, month] : days <= 120 ? [week, each, month] : [month, week, each]), split];
}

const middleValue = (column) => d3.sort(column.values, valueOrder(column))[column.values.length >> 1];

/** A function from one of the column's values to the name of its group. */
function namer(column, way, splitAt) {
  if (way === "month") return (day) => day.slice(0, 7);
  if (way === "week") return (day) => `Week of ${isoDay(d3.utcMonday(new Date(day)))}`;
  if (way === "split") {
    const before = `${column.kind === "date" ? "Before" : "Below"} ${splitAt}`;
    return (text) => (comparable(column, text) < comparable(column, splitAt) ? before : `From ${splitAt}`);
  }
  if (way === "range") {
    const step = d3.tickStep(...d3.extent(column.values, Number), 6) || 1;
    const edge = (number) => Number((number * step).toPrecision(12));
    return (text) => {
      const number = Math.floor(Number((text / step).toPrecision(12)));
      return `${edge(number)} to under ${edge(number + 1)}`;
    };
  }
  return (text) => text;
}

/** The groups that hold any of the calls, in the column's order. Calls without a value are in none. */
function groupsOf(some, column, way, splitAt) {
  const names = column.values.map(namer(column, way, splitAt));
  const members = d3.group(some, (call) => names[column.codes[call.place]]);
  members.delete(undefined);
  const order = valueOrder(column);
  return Array.from(members, ([name, inGroup]) => ({ name, calls: inGroup, value: valueIn(column, inGroup[0]) })).sort(
    (one, other) => order(one.value, other.value),
  );
}
