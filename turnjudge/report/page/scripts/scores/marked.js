// The view that lists the marks, and downloads them for training.

/** The marks, moved to this report's turns. One `isLost` if none fits, and `isReplaced` by a later one on its turn. */
async function placedMarks() {
  const all = marks.all();
  const placed = new Map();
  const marked = new Set(all.map((mark) => callsById.get(mark.call)).filter(Boolean));
  for (const call of d3.sort(marked, (call) => call.part)) {
    const turns = await turnsOf(call).catch(() => null); // without the folder, marks are listed as they were stored
    for (const [number, some] of turns ? marks.byTurn(call, turns) : []) {
      const turn = turns[number - 1];
      for (const mark of some) placed.set(mark, { turn, isLost: !turn, isReplaced: turn && mark !== some.at(-1) });
    }
  }
  return all.map((mark) => {
    const { turn, ...state } = placed.get(mark) ?? { isLost: !callsById.has(mark.call) };
    const verdict = turn?.p == null ? mark.verdict : labelIf(turn, "right") === mark.label ? "right" : "wrong";
    return { ...mark, ...(turn && placeOf(callsById.get(mark.call), turn)), ...state, verdict, stored: mark };
  });
}

async function marksView(left) {
  const card = h("section.card.flush");

  function download(some) {
    const href = URL.createObjectURL(new Blob([marksTable(some)], { type: "text/csv" }));
    h("a", { href, download: "corrections.csv" }).click();
  }
  async function remove(some) {
    marks.replace(some.map(({ stored }) => stored));
    await show();
    (card.querySelector("button") ?? document.querySelector("h1")).focus();
  }

  function row(mark) {
    const { call, turn, start, label, verdict, isLost, isReplaced } = mark;
    const name = [
      callsById.has(call) ? h("a", { href: callAddress(call, isLost ? null : turn) }, call) : call,
      isLost && h("small", callsById.has(call) ? "Fits no turn of this report" : "Not in this report"),
      isReplaced && h("small", "Replaced by a later mark on this turn"),
    ];
    const removal = { onclick: () => remove([mark]), "aria-label": `Remove the mark on ${call}, turn ${turn}` };
    return h(
      "tr",
      h("th", { scope: "row" }, name),
      h("td", String(turn), start != null && h("span.none", ` at ${clock(start)}`)),
      h("td.extra", capitalised(verdict)),
      h("td", badge(label === "dissatisfied")),
      h("td.number", h("button.quiet", removal, "Remove")),
    );
  }

  async function show() {
    const all = await placedMarks();
    const valid = all.filter(({ isReplaced }) => !isReplaced);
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
        h("button.primary", { onclick: () => download(valid) }, `Download ${counted(valid.length, "mark")}`),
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
      "They teach the next model. This browser keeps them for this page, as long as it stays in its folder.",
    ),
    storageWarning(),
    await show(),
  ];
}

const storageWarning = () =>
  !marks.areStored() && h("p.warning", "This browser does not store marks. Download them before you close the page.");
