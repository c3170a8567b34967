// Predicted probabilities against what was observed, a dot for each tenth of the range.

function calibrationChart() {
  const [bins, height] = [data.calibration, 240];
  const told = ({ predicted, observed, count }) =>
    `${percent(predicted)} predicted and ${percent(observed)} observed, in ${whole(count)} ${data.unit}`;

  return chart(bins.map(told).join(". "), height, (svg, width) => {
    const x = d3.scaleLinear([0, 1], [58, width - 18]);
    const y = d3.scaleLinear([0, 1], [height - 42, 12]);
    const radius = d3.scaleSqrt([0, d3.max(bins, (bin) => bin.count)], [2.5, 10]);
    const [across, up] = [(bin) => x(bin.predicted), (bin) => y(bin.observed)];
    const ticks = d3.range(0, 1.1, 0.25);
    gridAxis(svg, x, y, ticks, percent);
    bottomAxis(svg, x, y(0), ticks, percent);
    const name = (text, transform) =>
      svg.append("text").attr("class", "axis-name").attr("transform", transform).text(text);
    name("Predicted chance of dissatisfaction", `translate(${x(0.5)},${height - 4})`);
    name("Truly dissatisfied", `translate(10,${y(0.5)}) rotate(-90)`);
    svg
      .append("path")
      .attr("class", "diagonal")
      .attr("d", d3.line(x, y)([0, 1]));
    svg.append("path").attr("class", "line").attr("d", d3.line(across, up)(bins));
    svg
      .append("g")
      .selectAll()
      .data(bins)
      .join("circle")
      .attr("class", "dot")
      .attr("cx", across)
      .attr("cy", up)
      .attr("r", (bin) => radius(bin.count))
      .append("title")
      .text(told);
  });
}
