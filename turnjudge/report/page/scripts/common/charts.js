// What all charts share: a frame that follows the page's width, axes and a legend.

/** `draw(svg, width)` gets an empty d3 selection, and runs again whenever the width changes. */
function chart(label, height, draw) {
  const svg = h("svg", { role: "img", "aria-label": label, width: "100%", height });
  const frame = h("div.chart", svg);
  let drawn = 0;
  const observer = new ResizeObserver(([{ contentRect }]) => {
    if (!frame.isConnected) observer.disconnect();
    else if (contentRect.width && contentRect.width !== drawn) draw(d3.select(fill(svg)), (drawn = contentRect.width));
  });
  observer.observe(frame);
  return frame;
}

function bottomAxis(svg, x, top, ticks, format) {
  const axis = d3.axisBottom(x).tickValues(ticks).tickFormat(format).tickSize(4).tickSizeOuter(0).tickPadding(5);
  svg.append("g").attr("class", "axis").attr("transform", `translate(0,${top})`).call(axis);
}

/** Labels on the left, each with a faint line across the range of `x`. */
function gridAxis(svg, x, y, ticks, format) {
  const [left, right] = x.range();
  const axis = d3
    .axisLeft(y)
    .tickValues(ticks)
    .tickFormat(format)
    .tickSize(left - right)
    .tickPadding(8);
  svg.append("g").attr("class", "axis grid").attr("transform", `translate(${left},0)`).call(axis);
}

/** Entries are [the class of the swatch, text]. */
const legend = (...entries) =>
  h(
    "p.legend",
    entries.filter(Boolean).map(([kind, text]) => h("span", h("i", { class: kind }), text)),
  );
