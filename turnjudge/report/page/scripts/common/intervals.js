// A table whose rows each draw an estimate and its interval on a common scale.

/**
 * `rows` have `value`, `low`, `high` and `tone`. `columns` are {title, cell(row), kind}; the one whose kind is "plot"
 * has no `cell`. The first column names the row. `mark` is a value to rule through all rows.
 */
function intervalTable(rows, columns, { mark, format }) {
  const [least, most] = d3.extent([mark, ...rows.flatMap((row) => [row.value, row.low, row.high])]);
  const margin = (most - least) * 0.06 || 0.05;
  const x = d3.scaleLinear([least - margin, most + margin], [0, 100]);
  const at = (value) => `${x(value)}%`;
  const ticks = x.ticks(4);
  const rule = (value, kind) => h("line", { class: kind, x1: at(value), x2: at(value), y1: 0, y2: "100%" });

  const scale = h(
    "svg",
    { "aria-hidden": "true" },
    ticks.map((tick) => h("text", { x: at(tick), y: "50%" }, x.tickFormat(4, format)(tick))),
  );
  const plot = ({ value, low, high, tone }) =>
    h(
      "svg",
      { "aria-hidden": "true", class: tone },
      ticks.map((tick) => rule(tick, "tick")),
      mark != null && rule(mark, "mark"),
      low != null && h("line.reach", { x1: at(low), x2: at(high), y1: "50%", y2: "50%" }),
      value != null && h("circle", { class: low == null ? "alone" : null, cx: at(value), cy: "50%", r: 5 }),
    );

  const titleOf = ({ title, kind }) =>
    h("th", { scope: "col", class: kind }, kind === "plot" ? [h("span.unseen", title), scale] : title);
  const cellOf = (row, { title, cell, kind }, place) =>
    place === 0
      ? h("th", { scope: "row" }, cell(row))
      : h("td", { class: kind, "data-title": title }, kind === "plot" ? plot(row) : (cell(row) ?? UNKNOWN));
  return h(
    "table.intervals",
    h("thead", h("tr", columns.map(titleOf))),
    h(
      "tbody",
      rows.map((row) =>
        h(
          "tr",
          columns.map((column, place) => cellOf(row, column, place)),
        ),
      ),
    ),
  );
}

/** A figure with its interval in small print. */
const withInterval = ({ value, low, high }, format) =>
  value == null ? null : [h("b", format(value)), low != null && h("small", `${format(low)} to ${format(high)}`)];
