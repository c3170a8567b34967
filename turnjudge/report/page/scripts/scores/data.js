// The calls and their turns. Calls are in the page; turns are loaded from the folder, a part at a time.

const { model, folder, columns } = data;
const rowOf = (lists, place) => {
  const row = { place };
  for (const name in lists) row[name] = lists[name][place];
  return row;
};
const calls = data.calls.id.map((_, place) => rowOf(data.calls, place));
const callsById = new Map(calls.map((call) => [call.id, call]));
const [GONE, NO_CUSTOMER] = ["recording gone", "no customer"]; // values of `status`
const judgedCalls = calls.filter((call) => call.p != null);

const valueIn = (column, call) => column?.values[column.codes[call.place]] ?? null;
const surveyColumn = columns.find((column) => column.name === "call_rating");
const surveyOf = (call) => ifKnown(Number)(valueIn(surveyColumn, call));
const titleOf = (column) => (column === surveyColumn ? "Survey rating" : capitalised(column.name.replaceAll("_", " ")));
const ownColumns = columns.filter((column) => column !== surveyColumn);
/** Columns with a few values that calls share, such as a queue. They are shown without being asked for. */
const mainColumns = ownColumns
  .filter(({ name, kind, values }) => name !== "speaker" && kind !== "date" && values.length > 1)
  .filter(({ name, values }) => name === "topic" || values.length <= Math.min(12, calls.length / 2))
  .slice(0, 3);

/** What is plotted, higher being better: the rating or, if the model saw none, the chance of satisfaction. */
const measure = model.callRatings ? ratingMeasure(model.callRatings, model.turnRatings) : chanceMeasure();

function ratingMeasure(ofCalls, ofTurns) {
  const within = (rating) => Math.min(Math.max(rating, ofTurns.low), ofTurns.high);
  const decimals = ofCalls.high - ofCalls.low > 20 ? 0 : 1;
  return {
    name: "Predicted rating",
    of: (item) => item.rating ?? null,
    range: ofCalls.low < ofCalls.high ? [ofCalls.low, ofCalls.high] : [ofCalls.low - 1, ofCalls.high + 1],
    states: [within(ofTurns.dissatisfied), within(ofTurns.satisfied)],
    format: fixed(decimals),
    named: (rating) => `predicted rating ${fixed(decimals)(rating)}`,
    exact: fixed(decimals + 1),
    change: signed(decimals + 1),
    ticks: "~f",
  };
}

function chanceMeasure() {
  const range = [0, 1];
  return {
    name: "Chance of satisfaction",
    of: (item) => (item.p == null ? null : 1 - item.p),
    range,
    states: range,
    format: percent,
    named: (chance) => `${percent(chance)} chance of satisfaction`,
    exact: percent,
    change: points,
    unit: " points",
    ticks: "~%",
  };
}

/** A page that opens from disk may not fetch files, but it may run them. Each leaves its turns on its own element. */
function loadPart(number) {
  return new Promise((resolve, reject) => {
    const script = h("script", { src: `${folder.name}/${folder.parts[number]}` });
    script.onload = script.onerror = () => {
      script.remove();
      if (script.turns) resolve(script.turns);
      else reject(new Error(`The folder ${folder.name} must lie beside this page. If it does, reload the page.`));
    };
    document.head.append(script);
  });
}

let latestPart;
async function turnsOf(call) {
  const part = latestPart?.number === call.part ? latestPart.turns : await loadPart(call.part);
  latestPart = { number: call.part, turns: part };
  return d3.range(call.count).map((place) => ({ ...rowOf(part, call.first + place), number: place + 1 }));
}
