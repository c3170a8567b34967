// The search box and the filters, above whatever shows the calls that pass them.

const MOST_OPTIONS = 200;
const JUDGMENTS = [
  ["", "All"],
  ["dissatisfied", "Dissatisfied"],
  ["satisfied", "Satisfied"],
  ["flagged", "With a flagged turn"],
];

/** Returns the `bar`, and the `results` that `show(selected calls)` fills now and after each `update(choices)`. */
function filtered(show) {
  const [bar, results] = [h("div.filters", { role: "search" }), h("div.results")];
  const opened = new Set([...mainColumns, ...columns.filter(isFiltered)]);
  const clear = h("button.quiet", { onclick: reset }, "Clear");
  let latest = 0;

  async function update(changes) {
    choose(changes);
    clear.hidden = !(chosen("q") || chosen("judged") || columns.some(isFiltered));
    results.ariaBusy = "true";
    const ticket = ++latest;
    const selected = await selectedCalls();
    if (ticket !== latest) return;
    const notes = searchNotes();
    const nothing = !notes.length && emptyNote("No call matches", "Try fewer words, or clear the filters.");
    fill(results, notes, selected.length ? show(selected) : nothing).ariaBusy = "false";
    announce(counted(selected.length, "call"));
  }

  const set = (name, value) => update({ [name]: value, page: null });
  const input = (name, attributes) =>
    h("input", { ...attributes, value: chosen(name), oninput: (event) => set(name, event.target.value) });

  function control(column) {
    const [[is, has, from, to], title, { kind, values }] = [filterNames(column), titleOf(column), column];
    const listable = hasFewValues(column) || (kind === "text" && values.length <= MOST_OPTIONS);
    if (listable || chosen(is)) {
      const options = (listable ? values : [chosen(is)]).map((value) => [value, value]);
      return choice(title, [["", "All"], ...options], chosen(is), (value) => set(is, value));
    }
    if (kind === "text") return h("label.field", h("span", title), input(has, { placeholder: "contains" }));
    const end = (name, side) => input(name, { type: kind, step: "any", "aria-label": `${title} ${side}` });
    return h("div.field", h("span", title), end(from, "from"), h("span", "to"), end(to, "to"));
  }

  function open(event) {
    opened.add(columns[event.target.value]);
    build();
    [...bar.querySelectorAll(".field")].at(-1).querySelector("select, input").focus();
  }

  function reset() {
    update(noFilters());
    build();
    bar.firstChild.focus();
  }

  function build() {
    const others = columns.map((column, value) => !opened.has(column) && h("option", { value }, titleOf(column)));
    const placeholder = folder.words ? "Search calls and words" : "Search calls";
    fill(
      bar,
      input("q", { type: "search", placeholder, "aria-label": "Search" }),
      choice("Judged", JUDGMENTS, chosen("judged"), (value) => set("judged", value)),
      [...opened].map(control),
      others.some(Boolean) &&
        h("select.more", { "aria-label": "Add a filter", onchange: open }, h("option", "Add a filter"), others),
      clear,
    );
  }

  build();
  return { bar, results, update, ready: update({}) };
}

const hasFewValues = ({ kind, values }) => kind !== "date" && values.length <= 12;
