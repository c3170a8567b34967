// The view that lists the marks, and downloads them for training.

function marksView() {
  const card = h("section.card.flush");

  function download() {
    const href = URL.createObjectURL(new Blob([marksTable(marks.all())], { type: "text/csv" }));
    h("a", { href, download: "corrections.csv" }).click();
  }
  function after(edit) {
    edit();
    show();
    (card.querySelector("button") ?? document.querySelector("h1")).focus();
  }
  const removeAll = () => confirm(`Remove ${counted(marks.all().length, "mark")}?`) && after(marks.clear);

  function row(mark) {
    const { call, turn, start, label, verdict } = mark;
    const name = callsById.has(call)
      ? h("a", { href: callAddress(call, turn) }, call)
      : [call, h("small", "Not in this report")];
    const remove = {
      onclick: () => after(() => marks.remove(mark)),
      "aria-label": `Remove the mark on ${call}, turn ${turn}`,
    };
    return h(
      "tr",
      h("th", { scope: "row" }, name),
      h("td", String(turn), start != null && h("span.none", ` at ${clock(start)}`)),
      h("td.extra", capitalised(verdict)),
      h("td", h("span.badge", { class: label === "satisfied" ? "good" : "bad" }, capitalised(label))),
      h("td.number", h("button.quiet", remove, "Remove")),
    );
  }

  function show() {
    const all = marks.all();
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
        h("button.primary", { onclick: download }, `Download ${counted(all.length, "mark")}`),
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

  return [
    heading(
      "Your marks",
      "They teach the next model. This browser keeps them for this page, as long as it stays in its folder.",
    ),
    storageWarning(),
    show(),
  ];
}

const storageWarning = () =>
  !marks.areStored() && h("p.warning", "This browser does not store marks. Download them before you close the page.");
