// The analyst's marks. Each holds the turn's true label, so it stays valid when another model scores the calls.

const SET_ASIDE = "set aside";

/** Where a turn lies, and signs of what was in it: ids come back, so another call may later lie in the same place. */
const placeOf = (call, turn, turns) => ({
  call: call.id,
  start: turn.start ?? null,
  end: turn.end ?? null,
  turn: turn.number,
  bytes: turns.find(({ recording }) => recording === turn.recording).bytes,
  words: digestOf(turn.text),
});

/** A number for a text's letters and digits, so that no words are stored. */
function digestOf(text) {
  const letters = text?.toLowerCase().match(/[\p{L}\p{N}]/gu);
  return letters?.reduce((sum, letter) => (Math.imul(sum, 31) + letter.codePointAt(0)) | 0, 0);
}

/** The number of a mark's turn, `SET_ASIDE` if it was made on other audio or words, or undefined if none fits. */
function whereMarked(mark, turns) {
  const turn = markedTurn(mark, turns);
  if (mark.bytes != null && turns.some(({ bytes }) => bytes != null)) {
    if (!turns.some(({ bytes }) => bytes === mark.bytes)) return SET_ASIDE;
    if (mark.end != null) return turn?.number; // the same seconds of the same audio, however they are transcribed
  }
  if (mark.words == null || !turns.some(({ text }) => text)) return turn?.number;
  const alike = turns.filter(({ customer, text }) => customer && digestOf(text) === mark.words);
  if (alike.includes(turn)) return turn.number;
  return alike.length === 1 ? alike[0].number : SET_ASIDE;
}

/** The customer's turn that a mark means, though turns may have been cut anew. `train` has the same rule. */
function markedTurn(mark, turns) {
  const lengthOf = ({ start, end }) => (start == null || end == null ? null : end - start);
  const overlap = (turn) => Math.min(turn.end, mark.end) - Math.max(turn.start, mark.start);
  const fits = (turn) => {
    const [shorter, longer] = d3.extent([turn, mark], lengthOf);
    return lengthOf(turn) != null && overlap(turn) >= Math.max(shorter / 2, longer / 4);
  };
  const numbered = turns[mark.turn - 1];
  if (numbered?.customer && (lengthOf(mark) == null || lengthOf(numbered) == null || fits(numbered))) return numbered;
  const fitting = turns.filter((turn) => turn.customer && lengthOf(mark) != null && fits(turn));
  return d3.greatest(fitting, overlap);
}

const marks = (() => {
  // Pages that open from disk may share one storage, so each report keeps its marks under its own path.
  const storageKey = `turnjudge marks ${location.pathname}`;
  const keyOf = ({ call, start, end, turn, bytes, words }) => JSON.stringify([call, start, end, turn, bytes, words]);
  /** Stored marks may name a call by the absolute path of its file. */
  function idOf(name) {
    const parts = /^(\/|\w:)/.test(name) ? name.split(/[\\/]/) : [];
    return parts.map((_, first) => parts.slice(first).join("/")).find((id) => callsById.has(id)) ?? name;
  }
  let held = []; // oldest first
  let stored = true;

  /** A browser may refuse storage, or run out of it. Marks then last until the page closes, and the page says so. */
  function withStorage(use) {
    try {
      if (stored) use(localStorage);
    } catch {
      stored = false;
    }
  }

  function load() {
    withStorage((storage) => {
      held = JSON.parse(storage.getItem(storageKey) ?? "[]").map((mark) => ({ ...mark, call: idOf(mark.call) }));
    });
    showCount();
  }

  /** Only marks that the reader has before them are ever removed. Another tab may have added others. */
  function replace(old, ...added) {
    const gone = new Set([...old, ...added].map(keyOf));
    load();
    held = [...held.filter((mark) => !gone.has(keyOf(mark))), ...added];
    withStorage((storage) => storage.setItem(storageKey, JSON.stringify(held)));
    showCount();
  }

  function showCount() {
    fill(document.getElementById("mark-count"), whole(held.length)).hidden = !held.length;
  }

  load();
  addEventListener("storage", load);
  return {
    all: () => held,
    areStored: () => stored,
    /** A call's marks by `whereMarked`. Of several on one turn, the last counts. */
    byTurn: (call, turns) =>
      d3.group(
        held.filter((mark) => mark.call === call.id),
        (mark) => whereMarked(mark, turns),
      ),
    replace,
    /** Call `show` whenever another tab has changed the marks, until `left` fires. */
    watch: (left, show) => addEventListener("storage", show, { signal: left }),
  };
})();

/** The label that a turn has if its judgment is "right", or "wrong". */
const labelIf = (turn, verdict) => (Boolean(turn.flagged) === (verdict === "right") ? "dissatisfied" : "satisfied");

/** The table that `train --corrections` takes. Text that a spreadsheet would run gets an apostrophe, as in all tables. */
function marksTable(some) {
  const isFormula = (text) =>
    /^'*([=+\-@\t\r]|\s+[=+\-@])/.test(text) && !/^[+-]?\d+(\.\d*)?([eE][+-]?\d+)?$/.test(text);
  const cell = (text) => `"${isFormula(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;
  const lines = some.map(({ call, label, start, end, turn }) => [cell(call), label, start, end, turn].join(","));
  return ["\ufeffcall,label,start,end,turn", ...lines, ""].join("\n");
}
