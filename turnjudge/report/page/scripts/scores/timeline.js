// One call's chart: the rating curve with its uncertainty, above both parties' turns.

/** One standard deviation either side, between the ratings of a dissatisfied and of a satisfied customer. */
function uncertainty(turn) {
  const [value, [bad, good]] = [measure.of(turn), measure.states];
  const deviation = (good - bad) * Math.sqrt(turn.p * (1 - turn.p));
  return [Math.min(Math.max(value - deviation, bad), value), Math.max(Math.min(value + deviation, good), value)];
}

/** Whole ratings around all that the model can predict, so that calls can be compared by eye. */
function ratingRange(judged) {
  const [least, most] = d3.extent([...measure.states, ...judged.map(measure.of)]);
  return [Math.floor(least), Math.max(Math.ceil(most), Math.floor(least) + 1)];
}

const NEAR = 4; // pixels
const TIME_STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14400];

/** The queue and the holds, as {kind, name, start, end} on the call's clock. */
function phasesOf(call, turns) {
  const queue = { kind: "queue", name: "Queue", start: 0, end: call.queueTime };
  const holds = turns.map((turn) => ({ kind: "hold", name: "Hold", start: turn.holdStart, end: turn.holdEnd }));
  return call.timed ? [queue, ...holds].filter(({ start, end }) => end > start) : [];
}

/** A click calls `onPick(turn)`, or in a queue or a hold, `onSeek(seconds)`. */
function createTimeline(call, turns, { onPick, onSeek }) {
  const [top, curveBottom, laneHeight, laneGap] = [24, 136, 18, 5];
  const lanes = [0, 1].filter((customer) => turns.some((turn) => turn.customer === customer));
  const laneTop = (customer) => curveBottom + 14 + lanes.indexOf(customer) * (laneHeight + laneGap);
  const bottom = laneTop(lanes.at(-1)) + laneHeight + 6;
  // Without a common clock each turn gets the same width, around its number.
  const spanOf = (turn) => (call.timed ? [turn.start, turn.end] : [turn.number - 0.45, turn.number + 0.45]);
  const middleOf = (turn) => d3.mean(spanOf(turn));
  const judged = d3.sort(
    turns.filter((turn) => turn.p != null),
    middleOf,
  );
  let [x, halo, playhead, selected] = [];

  function draw(svg, width) {
    const narrow = width < 520;
    x = d3.scaleLinear(call.timed ? [0, call.length || 1] : [0.5, turns.length + 0.5], [narrow ? 40 : 68, width - 14]);
    const y = d3.scaleLinear(ratingRange(judged), [curveBottom, top]);
    halo = svg
      .append("rect")
      .attr("class", "halo")
      .attr("height", laneHeight + 5)
      .attr("rx", 5);
    drawPhases(svg);
    gridAxis(svg, x, y, y.ticks(4), y.tickFormat(4, measure.ticks));
    drawAxis(svg, width);
    if (judged.length) drawCurve(svg, y);
    drawLanes(svg, narrow);
    drawTransfers(svg);
    halo.raise();
    if (call.turningTurn != null) drawTurningPoint(svg, width);
    playhead = svg.append("line").attr("class", "playhead").attr("y1", top).attr("y2", bottom).attr("display", "none");
    svg.on("click", (event) => click(...d3.pointer(event)));
    select(selected);
  }

  function click(left, down) {
    const fromLane = (lane) => Math.abs(laneTop(lane) + laneHeight / 2 - down);
    const customer = down > curveBottom ? d3.least(lanes, fromLane) : lanes.at(-1);
    const distance = (turn) => Math.max(x(spanOf(turn)[0]) - left, left - x(spanOf(turn)[1]));
    const own = turns.filter((turn) => turn.customer === customer);
    const [nearest, moment] = [d3.least(own, distance), x.invert(left)];
    const isInPhase = phasesOf(call, turns).some(({ start, end }) => start < moment && moment < end);
    if (isInPhase && distance(nearest) > NEAR) onSeek(moment);
    else onPick(nearest);
  }

  function drawAxis(svg, width) {
    const most = width / 70;
    if (!call.timed) return bottomAxis(svg, x, bottom, x.ticks(most).filter(Number.isInteger), whole);
    const step = TIME_STEPS.find((seconds) => call.length / seconds <= most) ?? call.length;
    bottomAxis(svg, x, bottom, d3.range(0, call.length + 1e-6, step), clock);
  }

  function drawPhases(svg) {
    for (const { kind, name, start, end } of phasesOf(call, turns)) {
      const [left, width] = [x(start), x(end) - x(start)];
      const title = h("title", `${name}, ${clock(start)} to ${clock(end)}`);
      const label = { x: left + width / 2, y: laneTop(lanes[0]) + laneHeight / 2 };
      svg.append(() => h("rect", { class: kind, x: left, width, y: top, height: bottom - top }, title));
      if (width > 40) svg.append(() => h("text.phase-name", label, name));
    }
  }

  function drawTransfers(svg) {
    for (const turn of turns.filter(({ transfer }) => transfer)) {
      const path = `M${x(spanOf(turn)[0])},${bottom}V${curveBottom + 12}l-4.5,-4.5l4.5,-4.5l4.5,4.5l-4.5,4.5`;
      svg.append(() => h("path.transfer", { d: path }, h("title", `Transfer, at turn ${turn.number}`)));
    }
  }

  function drawCurve(svg, y) {
    const [first, last] = [judged[0], judged.at(-1)];
    const stops = [[spanOf(first)[0], first], ...judged.map((turn) => [middleOf(turn), turn]), [spanOf(last)[1], last]];
    const across = ([place]) => x(place);
    const band = d3.area(
      across,
      ([, turn]) => y(uncertainty(turn)[0]),
      ([, turn]) => y(uncertainty(turn)[1]),
    );
    const line = d3.line(across, ([, turn]) => y(measure.of(turn)));
    svg.append("path").attr("class", "band").attr("d", band.curve(d3.curveMonotoneX)(stops));
    svg.append("path").attr("class", "line").attr("d", line.curve(d3.curveMonotoneX)(stops));
    const room = (x.range()[1] - x.range()[0]) / judged.length; // pixels a turn
    svg.classed("dense", room < 5);
    const size = Math.min(room * 5, 60);
    svg
      .append("g")
      .selectAll()
      .data(judged)
      .join("path")
      .attr("class", (turn) => `dot ${toneOf(turn)}`)
      .attr("d", (turn) => d3.symbol(turn.flagged ? d3.symbolTriangle : d3.symbolCircle, size)())
      .attr("transform", (turn) => `translate(${x(middleOf(turn))},${y(measure.of(turn))}) rotate(180)`);
  }

  function drawLanes(svg, narrow) {
    svg
      .append("g")
      .selectAll()
      .data(lanes)
      .join("text")
      .attr("class", "lane-name")
      .attr("x", x.range()[0] - 8)
      .attr("y", (customer) => laneTop(customer) + laneHeight / 2)
      .text((customer) => (customer ? (narrow ? "Cust." : "Customer") : "Agent"));
    svg
      .append("g")
      .selectAll()
      .data(turns)
      .join("rect")
      .attr("class", (turn) => `block ${toneOf(turn)}`)
      .attr("rx", 3)
      .attr("x", (turn) => x(spanOf(turn)[0]))
      .attr("width", widthOf)
      .attr("y", (turn) => laneTop(turn.customer))
      .attr("height", laneHeight)
      .append("title")
      .text((turn) => [`Turn ${turn.number}`, turn.text].filter(Boolean).join(": "));
  }

  function drawTurningPoint(svg, width) {
    const turn = turns[call.turningTurn - 1];
    const left = x(spanOf(turn)[0]);
    const flip = left > width - 150;
    const mark = svg.append("g").attr("class", "turning-point").attr("transform", `translate(${left},0)`);
    mark.on("click", (event) => (event.stopPropagation(), onPick(turn)));
    mark.append("line").attr("y1", 4).attr("y2", bottom);
    mark
      .append("text")
      .attr("x", flip ? -6 : 6)
      .attr("y", 14)
      .attr("text-anchor", flip ? "end" : "start")
      .text(`Turning point, ${turningPlace(call).toLowerCase()}`);
  }

  const widthOf = (turn) => Math.max(x(spanOf(turn)[1]) - x(spanOf(turn)[0]), 1.5);

  function select(turn) {
    selected = turn;
    if (!turn || !halo) return;
    halo
      .attr("x", x(spanOf(turn)[0]) - 2.5)
      .attr("y", laneTop(turn.customer) - 2.5)
      .attr("width", widthOf(turn) + 5);
  }

  /** Show where the sound is, or with null, that there is none. */
  function point(seconds) {
    const shown = call.timed && seconds != null && seconds <= call.length;
    playhead?.attr("display", shown ? null : "none").attr("transform", shown ? `translate(${x(seconds)},0)` : null);
  }

  const label = `${measure.name} over the call. The list of turns below has the same figures.`;
  return { element: chart(label, bottom + 22, draw), select, point };
}

const toneOf = (turn) => (turn.p == null ? "plain" : turn.flagged ? "bad" : "good");
