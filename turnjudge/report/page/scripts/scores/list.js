// The first view: the overview, and the calls a page at a time.

const PAGE_CALLS = 50;
let lastOpened;

async function callsView() {
  const { bar, results, update, ready } = filtered((selected) => callTable(sorted(selected), redo));
  /** The table is made anew, so the focus is put back on the button that was pressed. */
  async function redo(changes, button) {
    await update(changes);
    (results.querySelector(`[name="${CSS.escape(button)}"]:enabled`) ?? results.querySelector("tbody a"))?.focus();
  }
  await ready;
  const isAnotherPage = document.querySelector("table.calls"); // Back then stays with the list
  return {
    content: [overview(), h("section.card.flush", { "aria-label": "Calls" }, bar, results)],
    onShown: () => isAnotherPage && results.querySelector("tbody a")?.focus(),
  };
}

/** `extra` columns give way on a narrow screen. `down` ones sort from the top first. */
function listColumns(some) {
  const query = searchQuery();
  const any = (name) => calls.some((call) => call[name] != null);
  const own = ownColumns.filter((column) => mainColumns.includes(column) || isFiltered(column));
  return [
    { sort: "id", title: "Call", kind: "name", cell: (call) => callLink(call.id) },
    { sort: "rating", title: model.callRatings ? "Predicted" : measure.name, kind: "rating", cell: ratingBadge },
    surveyColumn && {
      sort: "survey",
      title: "Survey",
      kind: "number extra",
      cell: (call) => ifKnown(d3.format(".2~f"))(surveyOf(call)),
    },
    { title: "Curve", kind: "curve", cell: smallCurve },
    { sort: "share", title: "Flagged", kind: "number extra", down: true, cell: (call) => percent(call.share) },
    some.some((call) => bestHit(call.texts, query))
      ? { title: "Found", kind: "turning", cell: (call) => foundTurn(call, query) }
      : { sort: "turning", title: "Turning point", kind: "turning", cell: turningPoint },
    any("length")
      ? { sort: "length", title: "Length", kind: "number extra", down: true, cell: (call) => clock(call.length) }
      : { sort: "count", title: "Turns", kind: "number extra", down: true, cell: (call) => whole(call.count) },
    ...own.map((column) => ({
      sort: `own:${column.name}`,
      title: titleOf(column),
      kind: "own extra",
      cell: (call) => valueIn(column, call),
    })),
  ].filter(Boolean);
}

function callTable(ordered, redo) {
  const pages = Math.ceil(ordered.length / PAGE_CALLS);
  const page = Math.min(Math.max(Math.floor(chosen("page")) || 1, 1), pages);
  const first = (page - 1) * PAGE_CALLS;
  const some = ordered.slice(first, first + PAGE_CALLS);
  const shown = listColumns(some);

  function title({ sort, title, kind, down }) {
    const active = sort === sortName();
    const changes = { sort, down: (active ? !chosen("down") : down) ? 1 : null, page: null };
    return h(
      "th",
      { scope: "col", class: kind, "aria-sort": active && (chosen("down") ? "descending" : "ascending") },
      sort ? h("button", { name: sort, onclick: () => redo(changes, sort) }, title) : title,
    );
  }
  function row(call) {
    const open = (event) =>
      event.target.closest("a") || !getSelection().isCollapsed || (location.hash = callAddress(call.id));
    return h(
      "tr",
      { onclick: open, class: call === lastOpened && "last-opened" },
      shown.map(({ kind, cell }) => h("td", { class: kind }, cell(call) ?? h("span.none", UNKNOWN))),
    );
  }
  const turnPage = (name, to) =>
    h(
      "button",
      { name, disabled: to < 1 || to > pages, onclick: () => (addToHistory(), redo({ page: to }, "")) },
      name,
    );

  const span = pages > 1 ? `${whole(first + 1)} to ${whole(first + some.length)} of ` : "";
  return [
    h("div.scrolls", h("table.calls", h("thead", h("tr", shown.map(title))), h("tbody", some.map(row)))),
    h(
      "footer.pager",
      h("span", span + counted(ordered.length, "call")),
      pages > 1 && [turnPage("Previous", page - 1), turnPage("Next", page + 1)],
    ),
  ];
}

const pageOf = (place) => Math.floor(place / PAGE_CALLS) + 1;
const callLink = (id, turn) =>
  h("a.id", { href: callAddress(id, turn), class: id.length > 20 && "long" }, h("bdi", id));

/** A judgment, which the shape tells as well as the colour. */
const badge = (bad, ...text) =>
  h("span.badge", { class: bad ? "bad" : "good" }, text.length ? text : bad ? "Dissatisfied" : "Satisfied");
/** A figure never stands unnamed beside a judgment: "28% dissatisfied" would say the opposite of what it is. */
const namedFigure = (item) => ifKnown(measure.named)(measure.of(item));
const whyUnjudged = (call) => (call.status === NO_CUSTOMER ? "No customer" : "No evidence");

function ratingBadge(call) {
  if (call.p == null) return h("span.none", whyUnjudged(call));
  const rest = ` ${measure.name.toLowerCase()}, judged ${call.bad ? "dissatisfied" : "satisfied"}`;
  return badge(call.bad, measure.format(measure.of(call)), h("span.unseen", rest));
}

const turningPlace = (call) => (call.timed ? clock(call.turningPoint) : `Turn ${call.turningTurn}`);

const turnLink = (call, turn, place, ...text) =>
  h(
    "a",
    { href: callAddress(call.id, turn), title: call.reason },
    place && h("b", place),
    h("span", { dir: "auto" }, text),
  );

/** The call's reason, with the customer's words picked out, or else what is known of its turning point. */
function turningPoint(call) {
  const place = call.turningTurn != null && turningPlace(call);
  const text = call.reason?.replace(/^The customer (said )?/, "") ?? (call.quote ? `“${call.quote}”` : call.evidence);
  const [, said, rest] = capitalised(text ?? "").match(/^(“.*?”)?(.*)/s);
  return place || text ? turnLink(call, call.turningTurn, place, h("span.quote", said), rest) : null;
}

/** The turn that fits the search best, from a few words before the first hit. */
function foundTurn(call, query) {
  const turn = bestHit(call.texts, query);
  if (!turn) return null;
  const [before, ...rest] = highlighted(call.texts[turn - 1], query);
  const lead = before.length > 30 ? `…${before.slice(-24).replace(/^\S*\s(?=.)/, "")}` : before;
  return turnLink(call, turn, `Turn ${turn}`, lead, rest);
}

function smallCurve({ curve }) {
  if (!curve) return null;
  const [width, height] = [112, 28];
  const chances = [...(curve.length > 1 ? curve : curve + curve)].map((digit) => parseInt(digit, 36) / 35);
  const x = d3.scaleLinear([0, chances.length - 1], [2, width - 2]);
  const y = d3.scaleLinear([0, 1], [2, height - 2]);
  const line = d3
    .line((_, place) => x(place), y)
    .curve(d3.curveMonotoneX)
    .digits(1)(chances);
  const level = y(model.threshold);
  // An inner frame shows only the part below the threshold, where the line is drawn again as dissatisfied.
  const below = { y: level, width, height: height - level, viewBox: `0 ${level} ${width} ${height - level}` };
  return h(
    "svg.small-curve",
    { viewBox: `0 0 ${width} ${height}`, width, height, "aria-hidden": "true" },
    h("line.threshold", { x2: width, y1: level, y2: level }),
    h("path.good", { d: line }),
    h("svg", below, h("path.dip", { d: `${line}V0H2Z` }), h("path.bad", { d: line })),
  );
}
