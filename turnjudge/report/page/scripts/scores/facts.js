// The figures beside one call's turns.

function callFacts(call, turns) {
  const judged = turns.filter((turn) => turn.p != null);
  const problems = data.problems.filter((problem) => problem.call === call.id && problem.problem);
  const section = (title, ...content) => content.some(Boolean) && h("section", h("h2", title), content);
  return h(
    "aside.card.facts",
    section(
      "Judgment",
      pairs([
        [measure.name, measure.format(measure.of(call))],
        ["Status", call.status],
        ["Survey rating", ifKnown(d3.format(".2~f"))(surveyOf(call))],
        [
          "Flagged turns",
          call.p == null ? null : `${whole(d3.sum(judged, (turn) => turn.flagged))} of ${whole(judged.length)}`,
        ],
        ["Rank from the worst", call.p == null ? null : `${whole(call.place + 1)} of ${whole(judgedCalls.length)}`],
      ]),
      call.p != null && !model.callRatings && h("p.note", judgmentLine()),
      call.bad &&
        call.turningTurn == null &&
        h("p.note", "No one turn stands out. The call is judged on all together."),
    ),
    section(
      "Talk",
      talkBar(call),
      pairs([
        [[call.timed && h("i.block.caller"), "Customer"], duration(call.customerTalk)],
        [[call.timed && h("i.block.plain"), "Agent"], duration(call.agentTalk)],
        [[h("i.block.silent"), "Silence"], duration(call.silence)],
        [[h("i.queue"), "In the queue"], duration(call.queueTime || null)],
        [[h("i.hold"), "On hold"], duration(call.holdTime || null)],
        ["Overlap", duration(call.overlap)],
        ["Interruptions", whole(call.interruptions)],
        ["Transfers", whole(call.transfers || null)],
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

const duration = ifKnown((seconds) =>
  seconds < 60 ? `${fixed(1)(seconds)} s` : `${Math.floor(seconds / 60)} min ${Math.floor(seconds % 60)} s`,
);
const keys = (...names) => names.map((name) => h("kbd", name));

function talkBar({ timed, customerTalk, agentTalk, silence, queueTime, holdTime }) {
  const part = (kind, seconds) => seconds > 0 && h("i", { class: kind, style: `flex: ${seconds * 100}` });
  const talk = [part("block caller", customerTalk), part("block plain", agentTalk), part("block silent", silence)];
  return timed && h("div.talk-bar", talk, part("queue", queueTime), part("hold", holdTime));
}
