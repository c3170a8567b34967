// The view that lists the marks, and downloads them for training.

/** Each `mark`, with the `turn` of this report that it lies on, and the `state` of one that does not count here. */
async function placedMarks() {
  const placed = new Map(marks.all().map((mark) => [mark, { mark, state: !callsById.has(mark.call) && "absent" }]));
  const marked = d3.group(marks.all(), (mark) => callsById.get(mark.call));
  for (const call of d3.sort([...marked.keys()].filter(Boolean), (call) => call.part)) {
    const turns = await turnsOf(call).catch(() => null); // without the folder, marks are listed as they were stored
    for (const [where, some] of d3.group(turns ? marked.get(call) : [], (mark) => whereMarked(mark, turns))) {
      const turn = turns[where - 1];
      const stateOf = (mark) => (turn ? mark !== some.at(-1) && "replaced" : (where ?? "lost"));
      for (const mark of some) placed.set(mark, { mark, turn, state: stateOf(mark) });
    }
  }
  return [...placed.values()];
}

/** A mark keeps the times that were heard, unless only its words led to its turn. */
function forTraining({ mark, turn }) {
  if (!turn) return mark;
  const { start, end } = markedTurn({ ...mark, turn: 1 }, [turn]) ? mark : turn;
  return { ...mark, start, end, turn: turn.number };
}

const MARK_STATES = {
  absent: "Not in this report",
  lost: "Fits no turn, as this call is now cut",
  replaced: "Replaced by a later mark on this turn",
  [SET_ASIDE]: "Set aside: made on other audio or words under this id",
};

async function marksView(left) {
  const card = h("section.card.flush");

  function download(some, name) {
    const href = URL.createObjectURL(new Blob([marksTable(some.map(forTraining))], { type: "text/csv" }));
    h("a", { href, download: name }).click();
  }
  async function remove(some) {
    marks.replace(some.map(({ mark }) => mark));
    await show();
    (card.querySelector("button") ?? document.querySelector("h1")).focus();
  }

  function row(placed) {
    const { mark, turn, state } = placed;
    const [{ call, label }, { number = mark.turn, start }] = [mark, turn ?? mark];
    const verdict = turn?.p == null ? mark.verdict : labelIf(turn, "right") === label ? "right" : "wrong";
    const name = callsById.has(call) ? h("a", { href: callAddress(call, turn?.number) }, call) : call;
    const removal = { onclick: () => remove([placed]), "aria-label": `Remove the mark on ${call}, turn ${number}` };
    return h(
      "tr",
      h("th", { scope: "row" }, name, state && h("small", MARK_STATES[state])),
      h(
        "td",
        String(number),
        start != null && h("span.none", ` at ${clock(start)}`),
        turn?.text && h("small.extra", { dir: "auto" }, `“${turn.text}”`),
      ),
      h("td.extra", capitalised(verdict)),
      h("td", badge(label === "dissatisfied")),
      h("td.number", h("button.quiet", removal, "Remove")),
    );
  }

  async function show() {
    const all = await placedMarks();
    const aside = all.filter(({ state }) => state === SET_ASIDE);
    const valid = all.filter(({ state }) => state !== SET_ASIDE && state !== "replaced");
    const offer = (kind, some, name, text) => some.length > 0 && h(kind, { onclick: () => download(some, name) }, text);
    const removeAll = () => confirm(`Remove ${counted(all.length, "mark")}?`) && remove(all);
    if (!all.length) {
      return fill(card, emptyNote("No marks yet", "Open a call, listen, and mark its judgments right or wrong."));
    }
    const titles = [
      h("th", "Call"),
      h("th", "Turn"),
      h("th.extra", "The model was"),
      h("th", "The customer was"),
      h("td"),
    ];
    return fill(
      card,
      h(
        "div.filters",
        offer("button.primary", valid, "corrections.csv", `Download ${counted(valid.length, "mark")}`),
        offer("button", aside, "corrections-set-aside.csv", `Save the ${whole(aside.length)} set aside`),
        h("button.quiet", { onclick: removeAll }, "Remove all"),
      ),
      h("div.scrolls", h("table.marks", h("thead", h("tr", titles)), h("tbody", all.map(row)))),
      h(
        "footer.note",
        h("p", "Add this to your train command, and include the marked calls among those that it reads:"),
        h("code.command", "--corrections corrections.csv"),
      ),
    );
  }

  marks.watch(left, show);
  return [
    heading(
      "Your marks",
      "They teach the next model. This browser keeps them under this page's address, so download them before you move it.",
    ),
    storageWarning(),
    await show(),
  ];
}

const storageWarning = () =>
  !marks.areStored() && h("p.warning", "This browser does not store marks. Download them before you close the page.");
