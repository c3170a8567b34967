// The arithmetic of evaluation/comparisons/, for the calls that pass the filters. Its reasons are given there, in
// estimates.py and contrasts.py, and a test holds the two equal.

const { outcomes, risk: RISK, fewestCallers, fewestRatings } = data.comparing;
const [UNSEEN_IN_A_MEAN, UNSEEN_IN_A_DIFFERENCE, POOLED, NO_SPREAD] = [2, 1, 2 / 3, 1e-18];
const callerCount = d3.max(calls, (call) => call.caller) + 1;

const FIGURES = {
  prediction: measure.of,
  held_out: (call) => (call.survey == null ? measure.of(call) : call.heldOut),
  bad: (call) => (call.p == null ? null : call.bad),
  survey_bad: (call) => call.surveyBad,
  queue_time: (call) => call.queueTime,
  hold_time: (call) => call.holdTime,
};
const figureOf = (name, call) => (name in FIGURES ? FIGURES[name](call) : call[name]) ?? null;

/** The calls that have a value of the outcome, each with what the estimates read of it. */
function observed(some, { opinion, answer, line: [intercept, slope] }) {
  return some
    .map((call) => ({
      place: call.place,
      caller: call.caller,
      opinion: ifKnown((value) => intercept + slope * value)(figureOf(opinion, call)),
      answer: figureOf(answer, call),
      heldOut: figureOf("held_out", call),
    }))
    .filter((call) => call.opinion != null || call.answer != null);
}

/** Student's t that has `level` of the distribution within plus and minus it. */
function criticalT(level, freedom) {
  // With t = sqrt(freedom) tan(angle) the density is a power of the cosine, over a finite range.
  const [steps, bounded] = [4000, Math.min(freedom, 1e7)];
  const step = Math.min(Math.PI / 2, 12 / Math.sqrt(bounded)) / steps;
  const mass = d3.cumsum(d3.range(steps), (place) => Math.cos((place + 0.5) * step) ** (bounded - 1));
  const wanted = level * mass.at(-1);
  const place = d3.bisectLeft(mass, wanted);
  const angle = (place + (wanted - mass[place - 1]) / (mass[place] - mass[place - 1])) * step;
  return Math.sqrt(bounded) * Math.tan(angle);
}

const clipped = (value, [low, high]) => Math.min(Math.max(value, low ?? -Infinity), high ?? Infinity);
const callersIn = (some) => new Set(some.map((call) => call.caller)).size;

/** The prediction-powered mean of the calls' `field`. */
function estimate(some, field, weights, surprise) {
  const [given, others] = [true, false].map((wanted) => some.filter((call) => (call[field] != null) === wanted));
  if (!given.length) return { count: 0, callers: 0 };
  const [count, callers, answerOf] = [given.length, callersIn(given), (call) => call[field]];
  const [centre, usual] = [d3.mean(some, (call) => call.heldOut), d3.mean(given, answerOf)];
  const centred = (call) => (call.heldOut == null ? 0 : call.heldOut - centre);
  const spread = others.length && d3.variance(some, centred);
  const covariance = d3.mean(given, (call) => (answerOf(call) - usual) * centred(call));
  const weight = spread > NO_SPREAD ? clipped(covariance / ((1 + count / others.length) * spread), weights) : 0;
  const [errorOf, predictionOf] = [(call) => answerOf(call) - weight * centred(call), (call) => weight * centred(call)];
  const [error, prediction] = [d3.mean(given, errorOf), d3.mean(others, predictionOf) ?? 0];
  const [pulls, factor] = [new Float64Array(callerCount), Math.sqrt(callers / Math.max(callers - 1, 1))];
  for (const call of given) pulls[call.caller] += (factor * (errorOf(call) - error)) / count;
  for (const call of others) pulls[call.caller] += (factor * (predictionOf(call) - prediction)) / others.length;
  const scatter = weight && d3.deviation(given, answerOf);
  const unexplained = scatter ? Math.min(d3.deviation(given, errorOf) / scatter, 1) : 1;
  const unseen = (surprise * unexplained) / count ** 2;
  return { mean: error + prediction, pulls, variance: d3.sum(pulls, (pull) => pull ** 2), count, callers, unseen };
}

function withReach(value, variance, parts, risk) {
  if (parts.some(({ callers }) => callers < fewestCallers)) return { value };
  const total = d3.sum(parts, (part) => part.variance) + d3.max(parts, (part) => part.unseen);
  const doubt = d3.sum(parts, (part) => part.variance ** 2 / (part.callers - 1));
  const reach = criticalT(1 - risk, doubt ? total ** 2 / doubt : Infinity) * Math.sqrt(variance);
  return { value, low: value - reach, high: value + reach };
}

function intervalOf(own, bounds) {
  const ends = Object.entries(withReach(own.mean, own.variance + UNSEEN_IN_A_MEAN * own.unseen, [own], RISK));
  return Object.fromEntries(ends.map(([name, end]) => [name, ifKnown((value) => clipped(value, bounds))(end)]));
}

function differenceOf(one, other, risk) {
  if (!one.count || !other.count) return {};
  const variance = d3.sum(one.pulls, (pull, caller) => (pull - other.pulls[caller]) ** 2);
  const pooled = d3.sum([one, other], (part) => part.variance * part.count ** 2) / (one.count * other.count);
  const wider = POOLED * Math.max(pooled - one.variance - other.variance, 0);
  const unseen = UNSEEN_IN_A_DIFFERENCE * Math.max(one.unseen, other.unseen);
  return withReach(one.mean - other.mean, variance + wider + unseen, [one, other], risk);
}

/** By what they rest on, the best first. */
function estimatesOf(some, { opinion, answer, is_surveyed, weights, surprises }) {
  const [found, own] = [{}, answer && estimate(some, "answer", weights, surprises[1])];
  if (own && (!opinion || (own.count >= fewestRatings && own.callers >= fewestCallers)))
    found[is_surveyed ? "survey" : "measured"] = own;
  if (opinion) found.model = estimate(some, "opinion", [0, 0], surprises[0]);
  return found;
}

function verdictOn({ value, low, high }, { better, decimals }) {
  if (low == null) return "too few callers";
  if ((low <= 0 && high >= 0) || Math.abs(value) < 0.5 / 10 ** decimals) return "no clear difference";
  return value * better > 0 ? "better" : "worse";
}

/** The `shown` groups, each against the baseline or, without one, against the calls of `all` the others. */
function sideBySide(shown, all, base, outcome) {
  const tests = d3.sum(all, (group) => group !== base && callersIn(group.calls) >= fewestCallers);
  const risk = RISK / (all.length === 2 ? 1 : tests || 1);
  const ofBase = base && estimatesOf(base.calls, outcome);
  return shown.map((group) => {
    const own = estimatesOf(group.calls, outcome);
    const [basis] = Object.keys(own);
    const [rated, unrated] = [true, false].map((is) => group.calls.filter((call) => (call.answer != null) === is));
    const gap = d3.mean(rated, (call) => call.heldOut) - d3.mean(unrated, (call) => call.heldOut);
    const { value, ...ends } = intervalOf(own[basis], outcome.bounds);
    const row = { ...group, value, ...(basis === "model" && outcome.answer ? {} : ends), basis };
    Object.assign(row, {
      model: own.model?.mean,
      rated: rated.length,
      survey: d3.mean(rated, (call) => call.answer),
      gap: Number.isNaN(gap) ? null : gap,
    });
    if (group === base) return { ...row, difference: {}, verdict: "baseline" };
    const rest = () => all.flatMap((other) => (other === group ? [] : other.calls));
    const others = ofBase ?? estimatesOf(rest(), outcome);
    const verdictBasis = Object.keys(own).find((name) => name in others);
    const difference = differenceOf(own[verdictBasis], others[verdictBasis], risk);
    return { ...row, difference, verdictBasis, verdict: verdictOn(difference, outcome) };
  });
}
