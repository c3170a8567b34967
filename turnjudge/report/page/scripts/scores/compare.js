// The view that sets groups of calls side by side, and says whether they really differ.

const MOST_GROUPS = 40;
const OTHERS = "\n"; // stands for "all other calls" among the names of groups

/** `better` is the sign of a change for the better. */
const OUTCOMES = [
  { ...measure, key: "rating", better: 1, format: measure.exact },
  {
    key: "bad",
    name: "Share of dissatisfied calls",
    of: (call) => (call.p == null ? null : call.bad),
    isShare: true,
    better: -1,
    format: percent,
    change: points,
    unit: " points",
    ticks: "~%",
  },
  { key: "survey", name: "Survey rating", of: surveyOf, better: 1, format: fixed(2), change: signed(2), ticks: "~f" },
  {
    key: "interruptions",
    name: "Number of interruptions",
    of: (call) => call.interruptions,
    better: -1,
    format: fixed(2),
    change: signed(2),
    ticks: "~f",
  },
  {
    key: "silence",
    name: "Silence in seconds",
    of: (call) => call.silence,
    better: -1,
    format: fixed(1),
    change: signed(1),
    ticks: "~f",
  },
];

async function compareView() {
  const top = heading("Compare groups of calls", "Did the new version help? Which queue is in trouble?");
  if (!columns.length || !judgedCalls.length) {
    const cure = ["Score again with ", h("code", "--ratings FILE"), ", a table with a row for each call. "];
    return [
      top,
      h(
        "section.card",
        emptyNote(
          "These calls have no columns to compare by",
          cure,
          "Any column of yours in it, such as a queue, a bot version or a date, will appear here.",
        ),
      ),
    ];
  }
  const question = h("div.filters.question");
  const { bar, results, update, ready } = filtered((selected) => comparison(selected, question, redo));
  /** The controls are made anew, so the focus is put back on the one that was used. */
  async function redo(changes) {
    const label = document.activeElement.ariaLabel;
    await update(changes);
    question.querySelector(`[aria-label="${CSS.escape(label)}"]`)?.focus();
  }
  await ready;
  return [top, h("section.card.flush", question, bar, results)];
}

function comparison(selected, question, redo) {
  const outcomes = OUTCOMES.filter(({ of }) => calls.some((call) => of(call) != null));
  const outcome = outcomes.find(({ key }) => key === chosen("of")) ?? outcomes[0];
  const column = columns.find(({ name }) => name === chosen("by")) ?? usualColumn();
  const ways = waysToGroup(column);
  const [way] = ways.find(([name]) => name === chosen("way")) ?? ways[0];
  const splitAt = chosen("at") || middleValue(column);

  const all = groupsOf(
    selected.filter((call) => outcome.of(call) != null),
    column,
    way,
    splitAt,
  );
  const largest = new Set(d3.sort(all, (group) => -group.calls.length).slice(0, MOST_GROUPS));
  const groups = all.filter((group) => largest.has(group));
  const against = chosen("against") || (groups.length === 2 ? groups[0].name : OTHERS);
  const base = groups.find(({ name }) => name === against);
  const rows = comparedRows(groups, all, base, outcome);

  const afresh = { way: null, at: null, against: null };
  const split = { type: column.kind, step: "any", value: splitAt, "aria-label": "Split at" };
  const onSplit = (event) => event.target.value !== splitAt && redo({ at: event.target.value, against: null });
  const references = [[OTHERS, "All other calls"], ...groups.map(({ name }) => [name, name])];
  fill(
    question,
    choice(
      "Compare",
      outcomes.map(({ key, name }) => [key, name]),
      outcome.key,
      (of) => redo({ of }),
    ),
    choice(
      "by",
      columns.map((one) => [one.name, titleOf(one)]),
      column.name,
      (by) => redo({ ...afresh, by }),
    ),
    ways.length > 1 && choice("per", ways, way, (way) => redo({ ...afresh, way })),
    way === "split" &&
      h(
        "label.field",
        h("span", "at"),
        h("input", { ...split, onblur: onSplit, onkeydown: (event) => event.key === "Enter" && onSplit(event) }),
      ),
    choice("against", references, base?.name ?? OTHERS, (against) => redo({ against })),
  );
  if (!rows.length) return emptyNote("Nothing to compare", "None of these calls has both values.");
  return [h("p.answer", answer(rows, base, outcome)), comparisonTable(rows, column, way, outcome), caveats(rows, all)];
}

const usualColumn = () =>
  mainColumns.find(({ name }) => /version|variant|release/i.test(name)) ??
  mainColumns[0] ??
  ownColumns.find(({ name, values }) => name !== "speaker" && values.length > 1) ??
  surveyColumn ??
  columns[0];

function comparedRows(groups, all, base, outcome) {
  const observed = (some) => some.map((call) => [outcome.of(call), call.caller < 0 ? call : call.caller]);
  const observations = new Map(all.map((group) => [group, observed(group.calls)]));
  // Among many groups one would stand out by luck, so the 5% of risk is shared between the comparisons.
  const level = 1 - 0.05 / (groups.length <= 2 ? 1 : groups.length - Boolean(base));
  return groups.map((group) => {
    const these = observations.get(group);
    const those = (base ? [base] : all).filter((other) => other !== group).flatMap((other) => observations.get(other));
    const difference = differenceWithInterval(these, those, outcome.isShare, level);
    const sign = difference.low > 0 ? 1 : difference.high < 0 ? -1 : 0;
    const tone = ["bad", null, "good"][sign * outcome.better + 1];
    return { ...group, ...meanWithInterval(these, outcome.isShare), difference, tone, isBase: group === base };
  });
}

function answer(rows, base, outcome) {
  const [compared, reference] = [rows.filter((row) => !row.isBase), base ? `“${base.name}”` : "the other calls"];
  if (rows.length === 1) return "These calls all fall in one group, so there is nothing to set it against.";
  if (compared.every((row) => row.difference.low == null)) return "There are too few calls to tell the groups apart.";
  if (compared.length === 1) {
    const [
      {
        name,
        tone,
        difference: { value, low, high },
      },
    ] = compared;
    const verdict = tone ? `does ${tone === "good" ? "better" : "worse"} than` : "does not clearly differ from";
    return [
      h("b", `“${name}” ${verdict} ${reference}.`),
      ` The difference in ${outcome.name.toLowerCase()} is `,
      `${outcome.change(value)}${outcome.unit ?? ""} (95% interval ${outcome.change(low)} to ${outcome.change(high)}).`,
    ];
  }
  const sentence = (tone, word) => {
    const names = compared.filter((row) => row.tone === tone).map(({ name }) => `“${name}”`);
    const subject = names.length > 3 ? counted(names.length, "group") : listed(names);
    return names.length > 0 && `${subject} ${names.length > 1 ? "do" : "does"} ${word} than ${reference}. `;
  };
  return h(
    "b",
    [sentence("bad", "worse"), sentence("good", "better")].filter(Boolean).join("") ||
      `No group clearly differs from ${reference}.`,
  );
}

function comparisonTable(rows, column, way, outcome) {
  const toCalls = (name) => viewAddress("calls", { page: null, [filterName("is", column)]: name });
  const verdict = ({ isBase, tone, difference }) =>
    tone
      ? h("span.badge", { class: tone }, tone === "good" ? "Better" : "Worse")
      : h("span.none", isBase ? "Reference" : difference.low == null ? "Too few to tell" : "No clear difference");
  const weight = (row) => row.calls.length;
  const mark =
    rows.find((row) => row.isBase)?.value ?? d3.sum(rows, (row) => row.value * weight(row)) / d3.sum(rows, weight);
  return intervalTable(
    rows,
    [
      { title: titleOf(column), cell: ({ name }) => (way === "value" ? h("a", { href: toCalls(name) }, name) : name) },
      { title: "Calls", kind: "number", cell: (row) => whole(weight(row)) },
      { title: outcome.name, kind: "number", cell: (row) => withInterval(row, outcome.format) },
      { title: "The mean and its interval", kind: "plot" },
      {
        title: outcome.unit ? "Difference in points" : "Difference",
        kind: "number",
        cell: (row) => withInterval(row.difference, outcome.change),
      },
      { title: "Verdict", kind: "verdict", cell: verdict },
    ],
    { mark, format: outcome.ticks },
  );
}

function caveats(rows, all) {
  return h(
    "footer.note",
    `Lines are 95% intervals, and need at least ${LEAST_CALLERS} callers. `,
    rows.length > 2 && "Those of the differences are widened for the number of groups. ",
    all.length > rows.length && `These are the ${rows.length} largest of ${whole(all.length)} groups. `,
    "They allow for chance in which calls came in, not for the model's errors, ",
    "and groups may differ in other ways than this column.",
  );
}
