// The analyst's marks. Each holds the turn's true label, so it stays valid when another model scores the calls.

const placeOf = (call, { start, end, number }) => ({
  call: call.id,
  start: start ?? null,
  end: end ?? null,
  turn: number,
});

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
  const keyOf = ({ call, start, end, turn }) => JSON.stringify([call, start, end, turn]);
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
    /** A call's marks by their turn, or by undefined where none fits. Of several on one turn, the last counts. */
    byTurn: (call, turns) =>
      d3.group(
        held.filter((mark) => mark.call === call.id),
        (mark) => markedTurn(mark, turns)?.number,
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
