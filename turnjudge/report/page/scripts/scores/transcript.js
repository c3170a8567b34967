// One call's turns as a list, each with its words, its judgment, its evidence and the buttons that mark it.

function createTranscript(call, turns, left, { onPick, onFocus }) {
  const query = searchQuery();
  const rows = turns.map(row);
  const lost = h("p.warning");
  let marked;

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
        onfocusin: (event) => event.relatedTarget && onFocus(turn), // not when the window merely gets its focus back
      },
      h(
        "button.when",
        {
          class: playable && "playable",
          "aria-label": `${playable ? "Play" : "Select"} turn ${turn.number}${call.timed ? ` at ${when}` : ""}`,
        },
        when,
      ),
      h("div.said", about(turn), turn.text && h("p", { dir: "auto" }, highlighted(turn.text, query)), evidenceOf(turn)),
      turn.p != null && h("div.judged", badge(turn.flagged), verdicts(turn)),
    );
  }

  function about(turn) {
    const acts = turn.act?.split("|").filter((act) => act.trim()) ?? [];
    const notes = [
      !turn.text && turn.start != null && turn.end != null && `${fixed(1)(turn.end - turn.start)} s`,
      turn.silence && `after ${fixed(1)(turn.silence)} s of silence`,
      turn.interrupts && "interrupts",
      namedFigure(turn),
      turn.given != null && `rated ${turn.given}`,
      turn.status,
      turn.silenced && recordingOf(call, turn) && "silenced in the audio",
    ];
    return h(
      "div.about-turn",
      h("b", partyOf(call, turn)),
      turn.number === call.turningTurn && h("span.tag.turning", "Turning point"),
      acts.map((act) => h("span.tag", act)),
      h("span", notes.filter(Boolean).join(" · ")),
    );
  }

  function verdicts(turn) {
    const button = (verdict) =>
      h("button", { name: verdict, onclick: () => mark(turn, verdict) }, capitalised(verdict));
    const label = `Is the judgment of turn ${turn.number} right?`;
    return h("div.verdicts", { role: "group", "aria-label": label }, button("right"), button("wrong"));
  }

  const isMarked = (turn, verdict) => marked.get(turn.number)?.at(-1).label === labelIf(turn, verdict);

  function showMarks() {
    marked = marks.byTurn(call, turns);
    for (const turn of turns)
      for (const button of rows[turn.number - 1].querySelectorAll(".verdicts button"))
        button.ariaPressed = isMarked(turn, button.name);
    const count = d3.sum([undefined, SET_ASIDE], (key) => marked.get(key)?.length);
    const link = h("a", { href: viewAddress("marks") }, "the list");
    fill(lost, `No turn here fits ${whole(count)} of your marks on this call. See `, link, ".").hidden = !count;
  }

  /** Press or release a button as the reader sees it. */
  function mark(turn, verdict) {
    const wereStored = marks.areStored();
    const added = isMarked(turn, verdict)
      ? []
      : [{ ...placeOf(call, turn, turns), label: labelIf(turn, verdict), verdict }];
    marks.replace(marked.get(turn.number) ?? [], ...added);
    showMarks();
    announce(`Turn ${turn.number} is ${added.length ? `marked ${verdict}` : "not marked"}`);
    if (wereStored && !marks.areStored()) document.querySelector("main").prepend(storageWarning());
  }

  showMarks();
  marks.watch(left, showMarks);
  const element = h(
    "ol.turns",
    { "aria-label": "Turns" },
    call.queueTime > 0 && phaseRow("queue", `In the queue for ${duration(call.queueTime)}`),
    turns.map((turn) => [
      turn.transfer && phaseRow("transfer", "Transferred to another agent"),
      rows[turn.number - 1],
      turn.holdEnd != null && phaseRow("hold", `On hold for ${duration(turn.holdEnd - turn.holdStart)}`),
    ]),
  );
  return {
    element,
    lost,
    mark,
    rowOf: (turn) => rows[turn.number - 1],
    select(turn) {
      element.querySelector("[aria-current]")?.removeAttribute("aria-current");
      rows[turn.number - 1].ariaCurrent = "true";
    },
  };
}

const evidenceOf = (turn) => turn.evidence && h("p.evidence", h("b", "Why: "), turn.evidence);
const phaseRow = (kind, text) => h("li.phase", h("i", { class: kind }), text);
/** A call in which nobody spoke has one row without times, which stands for its recording. */
const isBlank = (call, turn) =>
  call.status === NO_CUSTOMER && turn.recording != null && turn.start == null && !turn.text && !turn.act;
const partyOf = (call, turn) => (isBlank(call, turn) ? "The whole recording" : turn.customer ? "Customer" : "Agent");
