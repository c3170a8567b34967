// The view that sets groups of calls side by side, and says whether they really differ.

const MOST_GROUPS = 40;
const OTHERS = "\n"; // stands for "all other calls" among the names of groups

const OPINION = "model's opinion alone";
const TONES = { better: "good", worse: "bad" };

/** How an outcome's means, its changes and its axis are written. */
const formatsOf = ({ is_share, decimals }) =>
  is_share
    ? { format: percent, change: points, unit: " points", ticks: "~%" }
    : { format: fixed(decimals), change: signed(decimals), unit: "", ticks: "~f" };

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
  const column = columns.find(({ name }) => name === chosen("by")) ?? usualColumn();
  // The survey is not compared with itself, and without one `predicted` is the same as `rating`.
  const offered = outcomes
    .filter(({ is_surveyed }) => !is_surveyed || column !== surveyColumn)
    .filter(({ key }) => key !== "predicted" || outcomes[0].answer);
  const outcome = offered.find(({ key }) => key === chosen("of")) ?? offered[0];
  const ways = waysToGroup(column);
  const [way] = ways.find(([name]) => name === chosen("way")) ?? ways[0];
  const splitAt = chosen("at") || middleValue(column);

  const all = groupsOf(observed(selected, outcome), column, way, splitAt);
  const largest = new Set(d3.sort(all, (group) => -group.calls.length).slice(0, MOST_GROUPS));
  const groups = all.filter((group) => largest.has(group));
  const isPair = groups.length === 2 && (column.isSequence || way === "split");
  const base = groups.find(({ name }) => name === (chosen("against") || (isPair ? groups[0].name : OTHERS)));
  const rows = sideBySide(groups, all, base, outcome).map((row) => ({ ...row, tone: TONES[row.verdict] }));

  const afresh = { way: null, at: null, against: null };
  const split = { type: column.kind, step: "any", value: splitAt, "aria-label": "Split at" };
  const onSplit = (event) => event.target.value !== splitAt && redo({ at: event.target.value, against: null });
  const references = [[OTHERS, "All other calls"], ...groups.map(({ name }) => [name, name])];
  fill(
    question,
    choice(
      "Compare",
      offered.map(({ key, title }) => [key, title]),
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
  return [
    h("p.answer", answer(rows, base, outcome)),
    comparisonTable(rows, column, way, outcome),
    caveats(rows, all, column, outcome, leftOut(groupsOf(selected, column, way, splitAt), all, outcome)),
  ];
}

const usualColumn = () =>
  mainColumns.find(({ name }) => /version|variant|release/i.test(name)) ??
  mainColumns[0] ??
  ownColumns.find(({ name, values }) => name !== "speaker" && values.length > 1) ??
  surveyColumn ??
  columns[0];

function answer(rows, base, outcome) {
  if (rows.length === 1) return "These calls all fall in one group, so there is nothing to set it against.";
  const against = base ?? (rows.length === 2 ? rows[0] : null);
  const compared = rows.filter(({ name, difference }) => name !== against?.name && difference.low != null);
  if (!compared.length) return "There are too few callers to tell the groups apart.";
  const reference = against ? `“${against.name}”` : "the other calls";
  const isOpinion = (row) => row.verdictBasis === "model";
  const closed = (some) => (some.every(isOpinion) ? `, in the ${OPINION}.` : ".");
  if (rows.length === 2) {
    const [{ name, tone, verdict, difference }] = compared;
    const { change, unit } = formatsOf(outcome);
    return [
      h(
        "b",
        `“${name}” ${tone ? `does ${verdict} than` : "does not clearly differ from"} ${reference}`,
        closed(compared),
      ),
      ` The difference in ${outcome.title.toLowerCase()} is ${change(difference.value)}${unit} `,
      `(95% interval ${change(difference.low)} to ${change(difference.high)}).`,
    ];
  }
  const sentences = d3.cross(["worse", "better"], [false, true]).flatMap(([verdict, opinion]) => {
    const some = compared.filter((row) => row.verdict === verdict && isOpinion(row) === opinion);
    const subject = some.length > 3 ? counted(some.length, "group") : listed(some.map(({ name }) => `“${name}”`));
    return some.length
      ? `${subject} ${some.length > 1 ? "do" : "does"} ${verdict} than ${reference}${closed(some)}`
      : [];
  });
  return h("b", sentences.join(" ") || `No group clearly differs from ${reference}${closed(compared)}`);
}

function comparisonTable(rows, column, way, outcome) {
  const { format, change, unit, ticks } = formatsOf(outcome);
  const isBacked = outcome.opinion && outcome.answer;
  const toCalls = (name) => viewAddress("calls", { page: null, [filterName("is", column)]: name });
  const opinion = (basis) => isBacked && basis === "model" && h("small", OPINION);
  const verdict = ({ tone, verdict, verdictBasis }) => [
    h(tone ? "span.badge" : "span.none", { class: tone }, capitalised(verdict)),
    opinion(verdictBasis),
  ];
  const weight = (row) => row.calls.length;
  const mark =
    rows.find((row) => row.verdict === "baseline")?.value ??
    d3.sum(rows, (row) => row.value * weight(row)) / d3.sum(rows, weight);
  return intervalTable(
    rows,
    [
      { title: titleOf(column), cell: ({ name }) => (way === "value" ? h("a", { href: toCalls(name) }, name) : name) },
      {
        title: "Calls",
        kind: "number",
        cell: (row) => [
          whole(weight(row)),
          isBacked && h("small", [`${whole(row.rated)} rated`, row.rated > 0 && `: ${format(row.survey)}`]),
        ],
      },
      isBacked && {
        title: "Model alone",
        kind: "number",
        cell: (row) => [format(row.model) ?? UNKNOWN, row.gap != null && h("small", `gap ${signed(2)(row.gap)}`)],
      },
      { title: outcome.title, kind: "number", cell: (row) => [withInterval(row, format), opinion(row.basis)] },
      { title: "The mean and its interval", kind: "plot" },
      {
        title: unit ? "Difference in points" : "Difference",
        kind: "number",
        cell: (row) => withInterval(row.difference, change),
      },
      { title: "Verdict", kind: "verdict", cell: verdict },
    ].filter(Boolean),
    { mark, format: ticks },
  );
}

/** Calls without a value may be what went wrong, so this says whose they are. */
function leftOut(everyGroup, all, { lack }) {
  const kept = new Map(all.map(({ name, calls }) => [name, calls.length]));
  const lost = everyGroup.map(({ name, calls }) => ({
    name,
    of: calls.length,
    count: calls.length - (kept.get(name) ?? 0),
  }));
  const most = d3
    .sort(
      lost.filter(({ count }) => count),
      ({ count }) => -count,
    )
    .slice(0, 5);
  const whose = most.map(({ name, of, count }) => `${whole(count)} of the ${whole(of)} in “${name}”`);
  return most.length > 0 && `Calls with ${lack} are left out: ${whose.join(", ")}.`;
}

function caveats(rows, all, column, { opinion, answer, is_surveyed }, lost) {
  const sentences = [
    column.doubt,
    lost,
    is_surveyed && data.comparing.cautions,
    `Lines are 95% intervals, and need at least ${fewestCallers} callers.`,
    rows.length > 2 && "Those of the differences are widened for the number of groups.",
    all.length > rows.length && `These are the ${rows.length} largest of ${whole(all.length)} groups.`,
    opinion && !answer && "They allow for chance in which calls came in, not for the model's errors.",
    opinion &&
      answer && [
        `In a group with ${fewestRatings} ratings, the survey corrects the model's errors.`,
        "That holds if rated calls are like the others: the gap is their mean prediction less the others'.",
      ],
    "Groups may differ in other ways than this column.",
  ];
  return h("footer.note", sentences.flat().filter(Boolean).join(" "));
}
