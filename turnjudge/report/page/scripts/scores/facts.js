// The figures beside one call's turns.

function callFacts(call, turns) {
  const judged = turns.filter((turn) => turn.p != null);
  const problems = data.problems.filter((problem) => problem.call === call.id && problem.problem);
  const section = (title, ...content) => content.some(Boolean) && h("section", h("h2", title), content);
  const seconds = ifKnown((value) =>
    value < 60 ? `${fixed(1)(value)} s` : `${Math.floor(value / 60)} min ${Math.floor(value % 60)} s`,
  );
  return h(
    "aside.card.facts",
    section(
      "Judgment",
      pairs([
        [measure.name, measure.format(measure.of(call))],
        ["Survey rating", ifKnown(d3.format(".2~f"))(surveyOf(call))],
        ["Flagged turns", `${whole(d3.sum(judged, (turn) => turn.flagged))} of ${whole(judged.length)}`],
        ["Rank from the worst", call.p == null ? null : `${whole(call.place + 1)} of ${whole(judgedCalls.length)}`],
      ]),
      call.bad &&
        call.turningTurn == null &&
        h("p.note", "No one turn stands out. The call is judged on all together."),
    ),
    section(
      "Talk",
      talkBar(call),
      pairs([
        [[call.timed && h("i.block.caller"), "Customer"], seconds(call.customerTalk)],
        [[call.timed && h("i.block.plain"), "Agent"], seconds(call.agentTalk)],
        [[h("i.block.silent"), "Silence"], seconds(call.silence)],
        ["Overlap", seconds(call.overlap)],
        ["Interruptions", whole(call.interruptions)],
      ]),
    ),
    section("About the call", pairs(ownColumns.map((column) => [titleOf(column), valueIn(column, call)]))),
    section("Problems", ...problems.map(({ problem }) => h("p.note", problem))),
    h(
      "section.keys",
      h("h2", "Keys"),
      pairs([
        ["Next, previous turn", keys("J", "K")],
        ["Play or pause", call.audio && keys("P")],
        ["Mark right, wrong", keys("R", "W")],
        ["Next, previous call", keys("N", "B")],
      ]),
    ),
  );
}

const keys = (...names) => names.map((name) => h("kbd", name));

function talkBar({ timed, customerTalk, agentTalk, silence }) {
  const part = (kind, seconds) => seconds > 0 && h("i.block", { class: kind, style: `flex: ${seconds * 100}` });
  return timed && h("div.talk-bar", part("caller", customerTalk), part("plain", agentTalk), part("silent", silence));
}
