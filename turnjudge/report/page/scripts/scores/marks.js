// The analyst's marks. Each holds the turn's true label, so it stays valid when another model scores the calls.

const marks = (() => {
  // Pages that open from disk may share one storage, so each report keeps its marks under its own path.
  const storageKey = `turnjudge marks ${location.pathname}`;
  const keyOf = ({ call, start, end, turn }) => JSON.stringify([call, start, end, turn]);
  const placeOf = (call, { start, end, number }) => ({
    call: call.id,
    start: start ?? null,
    end: end ?? null,
    turn: number,
  });
  /** Stored marks may name a call by the absolute path of its file. */
  function idOf(name) {
    const parts = /^(\/|\w:)/.test(name) ? name.split(/[\\/]/) : [];
    return parts.map((_, first) => parts.slice(first).join("/")).find((id) => callsById.has(id)) ?? name;
  }
  let held = new Map();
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
      const all = JSON.parse(storage.getItem(storageKey) ?? "[]").map((mark) => ({ ...mark, call: idOf(mark.call) }));
      held = new Map(all.map((mark) => [keyOf(mark), mark]));
    });
    showCount();
  }

  function change(edit) {
    load(); // another tab may have added some
    edit();
    withStorage((storage) => storage.setItem(storageKey, JSON.stringify([...held.values()])));
    showCount();
  }

  function showCount() {
    fill(document.getElementById("mark-count"), whole(held.size)).hidden = !held.size;
  }

  load();
  addEventListener("storage", load);
  return {
    all: () => [...held.values()],
    areStored: () => stored,
    labelOf: (call, turn) => held.get(keyOf(placeOf(call, turn)))?.label,
    remove: (mark) => change(() => held.delete(keyOf(mark))),
    clear: () => change(() => held.clear()),
    /** Give a turn a label, or take it away if it has that one. */
    toggle(call, turn, label, verdict) {
      const mark = { ...placeOf(call, turn), label, verdict };
      change(() => (held.get(keyOf(mark))?.label === label ? held.delete(keyOf(mark)) : held.set(keyOf(mark), mark)));
    },
  };
})();

/** The table that `train --corrections` takes. Text that a spreadsheet would run gets an apostrophe, as in all tables. */
function marksTable(some) {
  const isFormula = (text) =>
    /^'*([=+\-@\t\r]|\s+[=+\-@])/.test(text) && !/^[+-]?\d+(\.\d*)?([eE][+-]?\d+)?$/.test(text);
  const cell = (text) => `"${isFormula(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;
  const lines = some.map(({ call, label, start, end, turn }) => [cell(call), label, start, end, turn].join(","));
  return ["\ufeffcall,label,start,end,turn", ...lines, ""].join("\n");
}
