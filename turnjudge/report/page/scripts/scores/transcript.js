// One call's turns as a list, each with its words, its judgment, its evidence and the buttons that mark it.

const EVENT_NAMES = new Map([
  ["long wait", (turn) => `after ${fixed(1)(turn.wait)} s of silence`],
  ["interruption", () => "interrupts"],
]);

/** The label that a turn has if its judgment is "right", or "wrong". */
const labelIf = (turn, verdict) => (Boolean(turn.flagged) === (verdict === "right") ? "dissatisfied" : "satisfied");

function createTranscript(call, turns, { onPick, onFocus }) {
  const rows = turns.map(row);

  function row(turn) {
    const playable = Boolean(recordingOf(call, turn));
    const when = call.timed ? clock(turn.start) : String(turn.number);
    const pick = (event) =>
      event.target.closest(".verdicts") ||
      ((event.target.closest("button") || getSelection().isCollapsed) && onPick(turn));
    return h(
      "li.turn",
      {
        class: `${toneOf(turn)} ${turn.customer ? "customer" : "agent"}`,
        onclick: pick,
        onfocusin: () => onFocus(turn),
      },
      h(
        "button.when",
        {
          class: playable && "playable",
          "aria-label": `${playable ? "Play" : "Select"} turn ${turn.number}${call.timed ? ` at ${when}` : ""}`,
        },
        when,
      ),
      h("div.said", about(turn), turn.text && h("p", { dir: "auto" }, highlighted(turn.text)), evidenceOf(turn)),
      turn.p != null && h("div.judged", badge(measure.format(measure.of(turn)), turn.flagged), verdicts(turn)),
    );
  }

  function about(turn) {
    const acts = turn.act?.split("|").filter((act) => act.trim()) ?? [];
    const notes = [
      !turn.text && turn.start != null && turn.end != null && `${fixed(1)(turn.end - turn.start)} s`,
      EVENT_NAMES.get(turn.event)?.(turn),
      turn.given != null && `rated ${turn.given}`,
      turn.status,
    ];
    return h(
      "div.about-turn",
      h("b", turn.customer ? "Customer" : "Agent"),
      turn.number === call.turningTurn && h("span.tag.turning", "Turning point"),
      acts.map((act) => h("span.tag", act)),
      h("span", notes.filter(Boolean).join(" · ")),
    );
  }

  function verdicts(turn) {
    const button = (verdict) =>
      h("button", { name: verdict, onclick: () => mark(turn, verdict) }, capitalised(verdict));
    const label = `Is the judgment of turn ${turn.number} right?`;
    return showMark(turn, h("div.verdicts", { role: "group", "aria-label": label }, button("right"), button("wrong")));
  }

  function showMark(turn, group) {
    for (const button of group.children) button.ariaPressed = marks.labelOf(call, turn) === labelIf(turn, button.name);
    return group;
  }

  function mark(turn, verdict) {
    const wereStored = marks.areStored();
    marks.toggle(call, turn, labelIf(turn, verdict), verdict);
    showMark(turn, rows[turn.number - 1].querySelector(".verdicts"));
    announce(`Turn ${turn.number} is ${marks.labelOf(call, turn) ? `marked ${verdict}` : "not marked"}`);
    if (wereStored && !marks.areStored()) document.querySelector("main").prepend(storageWarning());
  }

  const element = h("ol.turns", { "aria-label": "Turns" }, rows);
  return {
    element,
    mark,
    rowOf: (turn) => rows[turn.number - 1],
    select(turn) {
      element.querySelector("[aria-current]")?.removeAttribute("aria-current");
      rows[turn.number - 1].ariaCurrent = "true";
    },
  };
}

const evidenceOf = (turn) => turn.evidence && h("p.evidence", h("b", "Why: "), turn.evidence);

/** The text, with whatever was searched for picked out. */
function highlighted(text) {
  const query = chosen("q")
    .trim()
    .replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return query
    ? text.split(new RegExp(`(${query})`, "i")).map((piece, place) => (place % 2 ? h("mark", piece) : piece))
    : text;
}
