// The view of one call: its chart, its turns and its sound, kept in step.

/** `left` is a signal that fires when the reader leaves the view. */
async function callView(left) {
  const call = callsById.get(chosen("call"));
  if (!call) throw new Error(whyNoCall(chosen("call")));
  const [turns, ordered] = [await turnsOf(call), sorted(await selectedCalls())];
  if (left.aborted) return null;
  lastOpened = call;
  const place = ordered.indexOf(call);
  if (place >= 0) choose({ page: place < PAGE_CALLS ? null : pageOf(place) }); // so that "Calls" leads back to it
  let selected, sounding;
  let scrolledTo; // where this view last put the page: it follows the sound only until the reader scrolls
  let [width, resizedAt] = [innerWidth, -Infinity];

  const timeline = createTimeline(call, turns, { onPick: (turn) => (pick(turn), reveal(turn)), onSeek: seek });
  const transcript = createTranscript(call, turns, left, { onPick: pick, onFocus: select });
  const player = createPlayer(call, turns, left, { onMove, onChange });
  const playButton = h("button.play", { onclick: playOrPause }, "Play");
  const followButton = h("button.quiet", { hidden: true, onclick: () => focus(selected, "center") }, "Follow");
  const fault = h("p.note", { role: "status" });
  const stage = h(
    "section.card.stage",
    isBlank(call, turns[0]) ? h("h2", "This call has no conversation") : [stageHeading(call, turns), timeline.element],
    h("footer", call.audio && playControls(), h("p.note", call.audio ? aboutOrder(call) : whyNoAudio(call))),
  );

  function playControls() {
    const speeds = [1, 1.25, 1.5, 2].map((speed) => [speed, `${speed}×`]);
    const hear = () => ((scrolledTo = scrollY), player.leadInto(turns[call.turningTurn - 1]));
    return h(
      "div.transport",
      call.turningTurn != null && h("button.primary", { onclick: hear }, "Hear the turning point"),
      playButton,
      choice("Speed", speeds, audio.defaultPlaybackRate, (speed) => player.setSpeed(Number(speed))),
      followButton,
      fault,
    );
  }

  function select(turn) {
    selected = turn;
    timeline.select(turn);
    transcript.select(turn);
    if (chosen("call") === call.id) choose({ turn: turn.number }); // the sound outlasts the address by a moment
  }
  function pick(turn) {
    const again = turn === sounding && player.isPlaying();
    select(turn);
    scrolledTo = scrollY;
    if (again) player.stop();
    else player.playTurn(turn);
  }
  function seek(moment) {
    player.playFrom(turns.findLast(({ start }) => start <= moment) ?? turns[0], moment);
  }
  function reveal(turn, block = "nearest") {
    const covered = getComputedStyle(stage).position === "sticky" ? stage.offsetHeight : 0;
    transcript.rowOf(turn).style.scrollMargin = `${covered + 16}px 0 16px`;
    transcript.rowOf(turn).scrollIntoView({ block });
    scrolledTo = scrollY;
  }
  function focus(turn, block) {
    transcript.rowOf(turn).querySelector("button").focus({ preventScroll: true });
    select(turn);
    reveal(turn, block);
  }
  function playOrPause() {
    scrolledTo = scrollY;
    if (player.isPlaying()) player.pause();
    else player.playOn(selected ?? turns[0]);
  }

  /** Turning a phone moves the page, both before and after its `resize` event. That is not the reader's scrolling. */
  function isResizing() {
    if (width !== innerWidth) [width, resizedAt] = [innerWidth, performance.now()];
    return performance.now() - resizedAt < 1000;
  }
  function onMove(turn, seconds) {
    if (isResizing() && followButton.hidden) scrolledTo = scrollY;
    const follows = (followButton.hidden = scrollY === scrolledTo);
    timeline.point(seconds);
    if (turn === sounding) return;
    setSounding(turn);
    if (turn === selected) return;
    select(turn);
    if (follows) reveal(turn);
  }
  function onChange(problem) {
    fill(playButton, player.isPlaying() ? "Pause" : "Play").classList.toggle("playing", player.isPlaying());
    if (!player.isPlaying()) (timeline.point(null), setSounding(null), (followButton.hidden = true));
    if (problem) fill(fault, problem);
  }
  function setSounding(turn) {
    if (sounding) transcript.rowOf(sounding).classList.remove("sounding");
    if ((sounding = turn)) transcript.rowOf(turn).classList.add("sounding");
  }

  addEventListener("resize", () => sounding && followButton.hidden && reveal(sounding), { signal: left });

  const [previous, next] = place < 0 ? [] : [ordered[place - 1], ordered[place + 1]];
  function step(by) {
    const turn = turns[Math.max((selected?.number ?? 0) - 1 + by, 0)];
    if (turn) (focus(turn), player.skipTo(turn));
  }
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

  const asked = turns[(chosen("turn") || bestHit(call.texts, searchQuery())) - 1];
  return {
    title: call.id,
    onShown: () => asked && focus(asked, isInSight(transcript.rowOf(asked)) ? "nearest" : "center"),
    content: [
      callHeading(call, place < 0 ? null : `${whole(place + 1)} of ${whole(ordered.length)}`, previous, next),
      call.reason && h("p.reason", { dir: "auto" }, highlighted(call.reason, searchQuery())),
      storageWarning(),
      transcript.lost,
      h("div.call", h("div", stage, h("section.card.flush", transcript.element)), callFacts(call, turns)),
    ],
  };
}

const isInSight = (element) => element.getBoundingClientRect().bottom <= innerHeight;
