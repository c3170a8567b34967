// The top of the first view: what was scored, how the ratings spread, and by which model.

const failedCalls = new Set(data.problems.filter(({ failed }) => failed).map(({ call }) => call));

function overview() {
  const bad = d3.sum(judgedCalls, (call) => call.bad);
  const [gone, empty] = [GONE, NO_CUSTOMER].map((status) => d3.sum(calls, (call) => call.status === status));
  const unjudged = calls.length - judgedCalls.length - empty;
  const title = judgedCalls.length
    ? `The customer seems dissatisfied in ${whole(bad)} of ${counted(judgedCalls.length, "call")}`
    : "No call could be judged";
  const figure = (value, name) => value != null && h("div", h("dt", name), h("dd", value));
  return [
    h(
      "header.heading.overview",
      h("h1", { tabindex: -1 }, title),
      h(
        "dl.figures",
        figure(whole(judgedCalls.length), "Scored"),
        figure(whole(failedCalls.size), "Failed"),
        gone > 0 && figure(whole(gone), "Recording gone"),
        empty > 0 && figure(whole(empty), "No customer"),
        unjudged > 0 && figure(whole(unjudged), "No evidence"),
        figure(
          measure.format(d3.mean(judgedCalls, measure.of)),
          model.callRatings ? "Mean predicted rating" : "Mean chance of satisfaction",
        ),
      ),
    ),
    !model.beatsChance &&
      h("p.warning", h("b", "This model did no better than chance."), " Do not rely on its judgments."),
    model.unlike && h("p.warning", model.unlike),
    h("div.halves", judgedCalls.length > 0 && spreadCard(), modelCard()),
    data.problems.length > 0 && problemsCard(),
  ];
}

function spreadCard() {
  const height = 132;
  const range = d3.extent([...measure.range, ...d3.extent(judgedCalls, measure.of)]);
  const edges = d3
    .scaleLinear()
    .domain(range)
    .ticks(judgedCalls.length < 200 ? 20 : 40);
  const bins = d3
    .bin()
    .value(measure.of)
    .domain(range)
    .thresholds(edges.filter((edge) => edge < range[1]))(judgedCalls);
  const [least, median, most] = [0, 0.5, 1].map((p) => measure.format(d3.quantile(judgedCalls, p, measure.of)));

  function draw(svg, width) {
    const x = d3.scaleLinear(range, [36, width - 14]);
    const y = d3.scaleLinear([0, d3.max(bins, (bin) => bin.length)], [height - 22, 6]);
    gridAxis(svg, x, y, y.ticks(3).filter(Number.isInteger), d3.format("~s"));
    for (const bin of bins.filter((bin) => bin.length)) {
      const bad = d3.sum(bin, (call) => call.bad);
      const bar = svg.append("g");
      bar
        .append("title")
        .text(`${measure.format(bin.x0)} to ${measure.format(bin.x1)}: ${counted(bin.length, "call")}`);
      for (const [kind, from, to] of [
        ["bad", 0, bad],
        ["good", bad, bin.length],
      ]) {
        const size = to > from ? Math.max(y(from) - y(to), 1.5) : 0;
        bar
          .append("rect")
          .attr("class", `block ${kind}`)
          .attr("rx", 1.5)
          .attr("x", x(bin.x0) + 1)
          .attr("width", Math.max(x(bin.x1) - x(bin.x0) - 2, 1))
          .attr("y", y(from) - size)
          .attr("height", size);
      }
    }
    bottomAxis(svg, x, height - 22, x.ticks(5), x.tickFormat(5, measure.ticks));
  }

  return h(
    "section.card",
    h(
      "header",
      h("h2", `Calls by ${measure.name.toLowerCase()}`),
      legend(["block bad", "Dissatisfied"], ["block good", "Satisfied"]),
    ),
    chart(`From ${least} to ${most}, with a median of ${median}`, height, draw),
  );
}

function modelCard() {
  const evidence = listed(model.evidence);
  return h(
    "section.card.about",
    h("h2", "The model"),
    h("p", model.learntFrom && `It learnt from ${model.learntFrom}. `, `It judges by ${evidence}.`, judgmentLine()),
    !model.unlike && h("p", model.quality ?? "Its quality on held-out calls was not measured."),
    model.measured.map((sentence) => h("p", sentence)),
    h("p.note", holdings()),
  );
}

/** The model draws its own line, which for a predicted rating lies above the survey's cut. */
function judgmentLine() {
  const worstSatisfied = d3.min(judgedCalls, (call) => (call.bad ? null : measure.of(call)));
  const line = judgedCalls.some((call) => call.bad) && measure.exact(worstSatisfied);
  return [
    line && ` Calls with a ${measure.name.toLowerCase()} under ${line} are judged dissatisfied.`,
    model.scale && ` Its line for “dissatisfied” matches the share of training calls rated ${model.scale.cut} or less.`,
  ];
}

function holdings() {
  if (folder.private) return "Audio and words were left out of this report.";
  const audible = d3.sum(calls, (call) => Boolean(call.audio));
  const which =
    audible === calls.length ? "every call" : `${folder.audioLimited ? "the worst " : ""}${counted(audible, "call")}`;
  const size = d3.format(".2~s")(folder.audioBytes).replace(/\D*$/, " $&B");
  const held = [audible && `the audio of ${which} (${size})`, folder.words && "what was said"];
  const sentence = held.some(Boolean) ? `holds ${listed(held.filter(Boolean))}` : "holds no audio and no words";
  return `To share the report, send ${folder.name}/ with this page. It ${sentence}.`;
}
