// The headings of a call's view, and its notes on what is missing.

function whyNoCall(id) {
  if (!failedCalls.has(id)) return `This report has no call named ${id}.`;
  return `${id} could not be scored. ${data.problems.find(({ call }) => call === id).problem ?? ""}`;
}

function stageHeading(call, turns) {
  const phases = new Map(phasesOf(call, turns).map(({ kind, name }) => [kind, name]));
  const ofCurve = [
    ["dot bad", "Dissatisfied"],
    ["dot good", "Satisfied"],
    ["band", "Uncertainty"],
  ];
  return h(
    "header",
    h("h2", measure.name, call.timed ? " over time" : " by turn"),
    legend(
      ...(call.p == null ? [] : ofCurve),
      ...phases,
      turns.some(({ transfer }) => transfer) && ["transfer", "Transfer"],
    ),
  );
}

function callHeading(call, position, previous, next) {
  const link = (other, text) =>
    h("a.button", other ? { href: callAddress(other.id) } : { role: "link", "aria-disabled": "true" }, text);
  return h(
    "header.heading.of-call",
    h("a.back", { href: viewAddress("calls") }, "Calls"),
    h("h1", { tabindex: -1 }, call.id),
    h("p.judgment", call.p == null ? whyUnjudged(call) : [badge(call.bad), " ", namedFigure(call)]),
    position &&
      h(
        "nav.pager",
        { "aria-label": "Other calls" },
        h("span", position),
        link(previous, "Previous"),
        link(next, "Next"),
      ),
  );
}

const aboutOrder = (call) =>
  !call.timed && call.audio.length > 1 && "This call's files share no clock, so its turns may be out of order.";

function whyNoAudio(call) {
  if (call.status === GONE) return "The recording is gone. Its figures are kept, without its audio and words.";
  if (folder.private) return "Audio and words were left out of this report.";
  if (folder.audioLimited) return "This call's audio is not in the folder. Raise --audio-mb, or score the call alone.";
  return "There is no audio for this call.";
}
