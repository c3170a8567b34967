// The view of what precedes trouble: how the judgment moves after each act, prompt and timing event.

const EVENT_KINDS = {
  act: "Agent's act",
  prompt: "Agent's prompt, or words like it",
  wording: "Agent's exact words",
  phone: "Phone system",
  timing: "Timing",
  words: "Words",
};

function troubleView() {
  const { usual, events, more } = data.precursors;
  const name = measure.name.toLowerCase();
  const top = heading(
    "What precedes trouble",
    `How the ${name} moves from one customer turn to the next, by what happened in between, in all calls.`,
  );
  if (!events.length) {
    const need = "This needs calls of two or more customer turns, with events between them: acts, recurring words, waits or holds.";
    const hidden = data.folder.private ? " This folder is private, so the agent's words are left out." : "";
    return [top, h("section.card", emptyNote("Nothing to go by", need + hidden))];
  }
  const rows = events.map((event) => ({ ...event, value: event.change, tone: event.worse ? "bad" : null }));
  const example = ({ call, turn }) => callLink(call, turn);
  const table = intervalTable(
    rows,
    [
      {
        title: "After this",
        cell: (row) => [row.name, h("small", EVENT_KINDS[row.kind], row.worse && h("em", " · clear fall"))],
      },
      { title: "Times", kind: "number", cell: (row) => [whole(row.n), h("small", `in ${counted(row.calls, "call")}`)] },
      {
        title: `Change${measure.unit ? " in points" : ""}`,
        kind: "number",
        cell: (row) => withInterval(row, measure.change),
      },
      { title: "The mean change and its interval", kind: "plot" },
      { title: "Turned", kind: "number", cell: turned },
      {
        title: "Steepest falls",
        kind: "examples",
        cell: (row) => (row.examples.length ? row.examples.map(example) : null),
      },
    ],
    { mark: usual.change, format: measure.ticks },
  );

  const [worst] = rows;
  const said = { act: `“${worst.name}”`, prompt: worst.name, wording: worst.name }[worst.kind];
  const subject = said ? `the agent's ${said}` : `this: ${worst.name[0].toLowerCase()}${worst.name.slice(1)}`;
  const most = rows.some((row) => row.worse && row.value < worst.value) ? "most surely" : "most";
  const fall = `${measure.change(worst.value)}${measure.unit ?? ""} on average, against ${measure.change(usual.change)}`;
  return [
    top,
    h(
      "section.card.flush",
      h(
        "p.answer",
        worst.worse
          ? [h("b", `The ${name} falls ${most} after ${subject}.`), ` It moves ${fall} for all turns.`]
          : h("b", worst.rare ? "There are too few calls to tell." : "Nothing is followed by a clear fall."),
      ),
      table,
      h(
        "footer.note",
        "Lines are 95% intervals, and the dashed rule is the change over all turns. ",
        "A clear fall stays below both that and zero when its interval is widened for the number of events, ",
        "and adds at least 2 points to the chance of dissatisfaction. The surest falls come first. ",
        "“Turned” is how often a customer who was judged satisfied was next judged dissatisfied",
        usual.content > 0 && ` (${percent(usual.turned / usual.content)} over all turns)`,
        ". ",
        more > 0 && `${counted(more, "further event")} with smaller falls or few calls are left out. `,
        "These are the model's judgments, and it may itself go by these events. Listen before you blame one.",
      ),
    ),
  ];
}

const turned = ({ turned, content }) =>
  content ? [percent(turned / content), h("small", `${whole(turned)} of ${whole(content)}`)] : null;
