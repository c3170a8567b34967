// The tables of an evaluation: its models, its speakers and its features.

const MODEL_NOTES = {
  majority: "Always the commoner class",
  chance: "Guesses at the class frequencies",
  paper: "Engelbrecht's recipe",
  voice: "Acoustics alone",
  words: "The words alone",
  meaning: "The words' meaning alone",
  acts: "Acts or timing alone",
  without_hmm: "All evidence, without the HMM",
  combined: "What train would save",
};

function modelsTable() {
  const estimate = (model, name) => {
    const [low, high] = model[`${name}_interval`] ?? [];
    return { value: model[name], low, high };
  };
  const main = data.models.combined.uaf == null ? "rho" : "uaf";
  const rows = Object.entries(data.models).map(([name, model]) => ({
    name,
    model,
    ...estimate(model, main),
    tone: name === "combined" ? "good" : null,
  }));
  const figure = (name, title, format = fixed(name === main ? 3 : 2)) =>
    rows.some(({ model }) => model[name] != null) && {
      title,
      kind: "number",
      cell: ({ model }) => withInterval(estimate(model, name), format),
    };
  return intervalTable(
    rows,
    [
      { title: "Model", cell: ({ name }) => [name, h("small", MODEL_NOTES[name])] },
      figure(main, main === "uaf" ? "UAF" : "Rho"),
      { title: "The figure and its interval", kind: "plot" },
      figure("vs_paper", "Against paper", signed(3)),
      figure("uar", "UAR"),
      figure("accuracy", "Accuracy"),
      figure("auc", "AUC"),
      main === "uaf" && figure("rho", "Rho"),
    ].filter(Boolean),
    { mark: data.models.chance[main] ?? 0, format: "~f" },
  );
}

function versusTable() {
  const rows = Object.entries(data.versus.models).map(([name, { first, second, difference, interval }]) => {
    const [low, high] = interval ?? [];
    return { name, first, second, value: difference, low, high, tone: low > 0 ? "good" : high < 0 ? "bad" : null };
  });
  const measure = data.versus.measure === "uaf" ? "UAF" : "Rho";
  return intervalTable(
    rows,
    [
      { title: "Model", cell: ({ name }) => name },
      { title: `${measure}, first`, kind: "number", cell: ({ first }) => fixed(3)(first) },
      { title: `${measure}, second`, kind: "number", cell: ({ second }) => fixed(3)(second) },
      { title: "Difference", kind: "number", cell: (row) => withInterval(row, signed(3)) },
      { title: "The difference and its interval", kind: "plot" },
    ],
    { mark: 0, format: "~f" },
  );
}

function groupsTable(most) {
  const ordered = d3.sort(
    data.per_group,
    (group) => group.accuracy,
    (group) => -group.count,
  );
  return intervalTable(
    ordered.slice(0, most).map((group) => ({ ...group, value: group.accuracy })),
    [
      { title: capitalised(data.grouped_by), cell: (group) => group.name },
      { title: capitalised(data.unit), kind: "number", cell: (group) => whole(group.count) },
      { title: "Dissatisfied", kind: "number", cell: (group) => whole(group.dissatisfied) },
      { title: "UAF", kind: "number", cell: (group) => fixed(2)(group.uaf) },
      { title: "Accuracy", kind: "number", cell: (group) => h("b", percent(group.accuracy)) },
      { title: "The accuracy, drawn", kind: "plot" },
    ],
    { mark: data.models.combined.accuracy, format: "~%" },
  );
}

function featuresTable(most) {
  const rows = data.ranking.slice(0, most).map((feature) => ({
    ...feature,
    value: feature.weight,
    tone: feature.low > 0 ? "bad" : feature.high < 0 ? "good" : null,
  }));
  const ranks = ({ best, worst }) => (best == null ? null : best === worst ? whole(best) : `${best} to ${worst}`);
  return intervalTable(
    rows,
    [
      { title: "Feature", cell: ({ rank, name }) => [h("span.rank", whole(rank)), name] },
      { title: "Weight", kind: "number", cell: ({ weight }) => h("b", signed(2)(weight)) },
      { title: "The weight and its range", kind: "plot" },
      !data.test && { title: "Rank in the folds", kind: "number", cell: ranks },
      "kept" in rows[0] && { title: "Kept", kind: "number", cell: ({ kept }) => percent(kept) },
    ].filter(Boolean),
    { mark: 0, format: "~f" },
  );
}

/** `table(most)` with its first rows, and a button that shows more. */
function growing(table, count, first) {
  const rows = h("div");
  let shown = first;
  const more = h("button.quiet", { onclick: () => show((shown *= 10)) });
  function show() {
    fill(rows, table(shown));
    fill(more, shown * 10 >= count ? `Show all ${whole(count)}` : "Show more").hidden = shown >= count;
  }
  show();
  return h("div.compact", rows, more);
}
