// Playing a call's turns through the page's one audio element.

const audio = document.getElementById("player");
const recordingOf = (call, turn) => call.audio?.[turn.recording];

/** `onMove(turn, seconds on the call's clock)` follows the sound; `onChange(problem)` its starts and stops. */
function createPlayer(call, turns, { onMove, onChange }) {
  const LEAD = 0.1; // seconds either side of a turn, so that its first and last sounds are whole
  const isOneRecording = call.timed && call.audio?.length === 1;
  let queue = [];
  let frame, heard;

  const pieceOf = (turn) => ({
    turn,
    from: Math.max((turn.start ?? 0) - (turn.offset ?? 0) - LEAD, 0),
    to: (turn.end ?? Infinity) - (turn.offset ?? 0) + LEAD,
  });

  function start(pieces) {
    queue = pieces;
    if (!queue.length) return audio.pause();
    const source = `${folder.name}/${recordingOf(call, queue[0].turn)}`;
    if (audio.getAttribute("src") !== source || audio.error) audio.src = source;
    audio.currentTime = queue[0].from;
    resume();
  }

  // A refusal is either a newer request to play, or a fault that `onerror` reports.
  const resume = () => audio.play().catch(() => {});

  function follow() {
    if (audio.paused || !queue.length) return;
    const [{ turn, to, runsOn }] = queue;
    const now = audio.currentTime + (turn.offset ?? 0);
    if (audio.currentTime >= to) return start(queue.slice(1));
    const latest =
      runsOn &&
      d3.greatest(
        turns.filter(({ start }) => start <= now + LEAD),
        ({ start }) => start,
      );
    onMove((heard = latest || turn), now);
  }

  function animate() {
    cancelAnimationFrame(frame);
    follow();
    if (!audio.paused) frame = requestAnimationFrame(animate);
  }

  Object.assign(audio, {
    onplay: () => (onChange(), animate()),
    onpause: () => onChange(),
    ontimeupdate: follow, // frames stop while the tab is hidden
    onended: () => start(queue.slice(1)),
    onerror: () => (start([]), onChange(`The audio is missing from ${folder.name}. Reload the page, or score again.`)),
  });

  return {
    isPlaying: () => !audio.paused && queue.length > 0,
    playTurn: (turn) => start(recordingOf(call, turn) ? [pieceOf(turn)] : []),
    /** From a turn to the end. A call in several files is played turn by turn. */
    playFrom(turn) {
      const rest = turns.slice(turn.number - 1).filter((later) => recordingOf(call, later));
      start(isOneRecording && rest.length ? [{ ...pieceOf(rest[0]), to: Infinity, runsOn: true }] : rest.map(pieceOf));
    },
    pause: () => audio.pause(),
    /** Go on where the sound was paused, if that was within this turn. */
    resumeIn: (turn) => queue.length > 0 && turn === heard && Boolean(resume()),
    stop: () => start([]),
    setSpeed: (speed) => (audio.defaultPlaybackRate = audio.playbackRate = speed),
  };
}
