// Playing a call's turns through the page's one audio element.

const audio = document.getElementById("player");
const recordingOf = (call, turn) => call.audio?.[turn.recording];

/** Returns a function from a recording's name to the promise of an address that plays, until `left` fires. */
function audioSources(left) {
  const pathOf = (name) => `${folder.name}/${name}`;
  if (!location.protocol.startsWith("http")) return async (name) => pathOf(name);
  // Browsers cannot seek in a file whose server sends no ranges, but they can in a copy that they hold.
  const copies = new Map();
  async function copy(name) {
    const address = URL.createObjectURL(await (await fetch(pathOf(name), { signal: left })).blob());
    left.addEventListener("abort", () => URL.revokeObjectURL(address));
    return address;
  }
  return (name) => copies.get(name) ?? copies.set(name, copy(name)).get(name);
}

/** `onMove(turn, seconds on the call's clock)` follows the sound; `onChange(problem)` its starts and stops. */
function createPlayer(call, turns, left, { onMove, onChange }) {
  const MARGIN = 0.1; // seconds either side of a turn, so that its first and last sounds are whole
  const LEAD_IN = 5; // seconds
  const isOneRecording = call.timed && call.audio?.length === 1;
  const sourceOf = audioSources(left);
  let queue = [];
  let frame, heard, awaited, goesOn, loaded, isLoading;

  const pieceOf = (turn, start = turn.start) => ({
    turn,
    from: Math.max((start ?? 0) - (turn.offset ?? 0) - MARGIN, 0),
    to: (turn.end ?? Infinity) - (turn.offset ?? 0) + MARGIN,
  });

  async function start(pieces) {
    queue = pieces;
    const name = queue.length && recordingOf(call, queue[0].turn);
    isLoading = Boolean(name && (name !== loaded || audio.error));
    if (!name || isLoading) (audio.pause(), onChange());
    if (!name) return;
    if (isLoading) {
      const source = await sourceOf(name).catch(() => null);
      if (queue !== pieces) return;
      if (!source) return fail();
      [audio.src, loaded, isLoading] = [source, name, false];
    }
    audio.currentTime = queue[0].from;
    resume();
  }

  // A refusal is either a newer request to play, or a fault that `onerror` reports.
  const resume = () => audio.play().catch(() => {});
  function fail() {
    start([]);
    onChange(`The audio cannot be played. If it is missing from ${folder.name}, reload the page or score again.`);
  }

  function follow() {
    if (audio.paused || !queue.length) return;
    const [{ turn, to, runsOn }] = queue;
    const now = audio.currentTime + (turn.offset ?? 0);
    if (audio.currentTime >= to) return start(queue.slice(1));
    const begun = runsOn ? turns.slice(turn.number).filter(({ start }) => start <= now + MARGIN) : [];
    const latest = d3.greatest([turn, ...begun], ({ start }) => start ?? 0);
    heard = latest.number < awaited.number ? awaited : latest;
    onMove(heard, now);
  }

  function animate() {
    cancelAnimationFrame(frame);
    follow();
    if (!audio.paused) frame = requestAnimationFrame(animate);
  }

  function playTurn(turn) {
    [goesOn, awaited] = [false, turn];
    start(recordingOf(call, turn) ? [pieceOf(turn)] : []);
  }

  /** From a turn, or a moment in it, to the end. A call in several files is played turn by turn. */
  function playFrom(turn, moment = turn.start, shownFirst = turn) {
    [goesOn, awaited] = [true, shownFirst];
    const rest = turns.slice(turn.number - 1).filter((later) => recordingOf(call, later));
    const pieces = rest.map((later) => pieceOf(later, later === turn ? moment : later.start));
    start(isOneRecording && rest.length ? [{ ...pieces[0], to: Infinity, runsOn: true }] : pieces);
  }

  /** What was said in the last seconds before a turn is often its cause, so that is played first, as part of it. */
  function leadInto(turn) {
    const earlier = turns.slice(call.timed ? 0 : Math.max(turn.number - 2, 0), turn.number - 1);
    const moment = (call.timed ? turn.start : earlier[0]?.end) - LEAD_IN;
    const first = earlier.find(({ end }) => end > moment) ?? turn;
    playFrom(first, first === turn ? turn.start : Math.max(moment, first.start), turn);
  }

  /** Play on, from where the sound was paused if that was within this turn. */
  function playOn(turn) {
    if (!queue.length || turn !== heard) playFrom(turn);
    else if (goesOn) resume();
    else playFrom(turn, audio.currentTime + (turn.offset ?? 0) + MARGIN);
  }

  Object.assign(audio, {
    onplay: () => (onChange(), animate()),
    onpause: () => onChange(),
    ontimeupdate: follow, // frames stop while the tab is hidden
    onended: () => start(queue.slice(1)),
    onerror: fail,
  });
  left.addEventListener("abort", () => {
    start([]);
    audio.removeAttribute("src");
    audio.load(); // lets go of the recording
  });

  const isPlaying = () => isLoading || (!audio.paused && queue.length > 0);
  return {
    isPlaying,
    playTurn,
    playFrom,
    playOn,
    leadInto,
    /** If something is playing, take the sound to this turn. */
    skipTo: (turn) => isPlaying() && (goesOn ? playFrom(turn) : playTurn(turn)),
    pause: () => (isLoading ? start([]) : audio.pause()),
    stop: () => start([]),
    setSpeed: (speed) => (audio.defaultPlaybackRate = audio.playbackRate = speed),
  };
}
