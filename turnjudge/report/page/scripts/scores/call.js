// The view of one call: its chart, its turns and its sound, kept in step.

/** `left` is a signal that fires when the reader leaves the view. */
async function callView(left) {
  const call = callsById.get(chosen("call"));
  if (!call) throw new Error(`This report has no call named ${chosen("call")}.`);
  const [turns, ordered] = [await turnsOf(call), sorted(await selectedCalls())];
  if (left.aborted) return null;
  lastOpened = call;
  let selected;

  const timeline = createTimeline(call, turns, (turn) => (pick(turn), reveal(turn)));
  const transcript = createTranscript(call, turns, { onPick: pick, onFocus: select });
  const player = createPlayer(call, turns, { onMove, onChange });
  const playButton = h("button.play", { onclick: playOrPause }, "Play");
  const notice = h("p.note", { role: "status" }, call.audio ? aboutOrder(call) : whyNoAudio(call));
  const stage = h(
    "section.card.stage",
    h(
      "header",
      h("h2", measure.name, call.timed ? " over time" : " by turn"),
      legend(["dot bad", "Dissatisfied"], ["dot good", "Satisfied"], ["band", "Uncertainty"]),
    ),
    timeline.element,
    h("footer", call.audio && playControls(), notice),
  );

  function playControls() {
    const speeds = [1, 1.25, 1.5, 2].map((speed) => [speed, `${speed}×`]);
    // The turn before the turning point is usually what caused it.
    const hear = () => player.playFrom(turns[Math.max(call.turningTurn - 2, 0)]);
    return [
      call.turningTurn != null && h("button.primary", { onclick: hear }, "Hear the turning point"),
      playButton,
      choice("Speed", speeds, audio.defaultPlaybackRate, (speed) => player.setSpeed(Number(speed))),
    ];
  }

  function select(turn) {
    selected = turn;
    timeline.select(turn);
    transcript.select(turn);
  }
  function pick(turn) {
    const again = turn === sounding && player.isPlaying();
    select(turn);
    choose({ turn: turn.number });
    if (again) player.stop();
    else player.playTurn(turn);
  }
  function reveal(turn, block = "nearest") {
    const covered = getComputedStyle(stage).position === "sticky" ? stage.offsetHeight : 0;
    transcript.rowOf(turn).style.scrollMargin = `${covered + 16}px 0 16px`;
    transcript.rowOf(turn).scrollIntoView({ block });
  }
  function focus(turn, block) {
    transcript.rowOf(turn).querySelector("button").focus({ preventScroll: true });
    select(turn);
    reveal(turn, block);
  }
  function playOrPause() {
    if (player.isPlaying()) player.pause();
    else if (!player.resumeIn(selected)) player.playFrom(selected ?? turns[0]);
  }

  let sounding;
  function onMove(turn, seconds) {
    timeline.point(seconds);
    if (turn === sounding) return;
    setSounding(turn);
    if (turn !== selected) (select(turn), reveal(turn));
  }
  function onChange(problem) {
    fill(playButton, player.isPlaying() ? "Pause" : "Play").classList.toggle("playing", player.isPlaying());
    if (!player.isPlaying()) (timeline.point(null), setSounding(null));
    if (problem) fill(notice, problem);
  }
  function setSounding(turn) {
    if (sounding) transcript.rowOf(sounding).classList.remove("sounding");
    if ((sounding = turn)) transcript.rowOf(turn).classList.add("sounding");
  }

  const place = ordered.indexOf(call);
  const [previous, next] = place < 0 ? [] : [ordered[place - 1], ordered[place + 1]];
  const step = (by) => focus(turns[Math.min(Math.max((selected?.number ?? 0) - 1 + by, 0), turns.length - 1)]);
  /** While the agent answers, it is still the customer's last turn that is being judged. */
  const mark = (verdict) => {
    const turn = turns.slice(0, selected?.number ?? 0).findLast(({ p }) => p != null);
    if (turn) transcript.mark(turn, verdict);
  };
  const open = (other) => other && (location.hash = callAddress(other.id));
  onKeys(left, {
    j: () => step(1),
    k: () => step(-1),
    p: playOrPause,
    r: () => mark("right"),
    w: () => mark("wrong"),
    n: () => open(next),
    b: () => open(previous),
  });
  left.addEventListener("abort", player.stop);

  const asked = turns[chosen("turn") - 1];
  return {
    title: call.id,
    onShown: () => asked && focus(asked, isInSight(transcript.rowOf(asked)) ? "nearest" : "center"),
    content: [
      callHeading(call, place < 0 ? null : `${whole(place + 1)} of ${whole(ordered.length)}`, previous, next),
      storageWarning(),
      h("div.call", h("div", stage, h("section.card.flush", transcript.element)), callFacts(call, turns)),
    ],
  };
}

const isInSight = (element) => element.getBoundingClientRect().bottom <= innerHeight;

function callHeading(call, position, previous, next) {
  const link = (other, text) =>
    h("a.button", other ? { href: callAddress(other.id) } : { role: "link", "aria-disabled": "true" }, text);
  return h(
    "header.heading.of-call",
    h("a.back", { href: viewAddress("calls") }, "Calls"),
    h("h1", { tabindex: -1 }, call.id),
    call.p != null &&
      h(
        "span.badge",
        { class: call.bad ? "bad" : "good" },
        `${measure.format(measure.of(call))} · ${call.bad ? "Dissatisfied" : "Satisfied"}`,
      ),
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
  if (call.gone) return "The recording is gone. Its figures are kept, without its audio and words.";
  if (folder.private) return "Audio and words were left out of this report.";
  if (folder.audioLimited) return "This call's audio is not in the folder. Raise --audio-mb, or score the call alone.";
  return "There is no audio for this call.";
}

function onKeys(signal, actions) {
  const act = (event) => {
    const busy = event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select");
    if (!busy) actions[event.key.toLowerCase()]?.();
  };
  addEventListener("keydown", act, { signal });
}
