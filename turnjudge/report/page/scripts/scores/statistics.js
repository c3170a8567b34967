// Means and differences with intervals. An observation is [value, caller]; one caller's calls are not independent.

const LEAST_CALLERS = 5;

/** Student's t that has `level` of the distribution within plus and minus it. */
function criticalT(level, freedom) {
  // With t = sqrt(freedom) tan(angle) the density is a power of the cosine, over a finite range.
  const [steps, bounded] = [4000, Math.min(freedom, 2000)];
  const step = Math.PI / 2 / steps;
  const mass = d3.cumsum(d3.range(steps), (place) => Math.cos((place + 0.5) * step) ** (bounded - 1));
  const wanted = level * mass.at(-1);
  const place = d3.bisectLeft(mass, wanted);
  const angle = (place + (wanted - mass[place - 1]) / (mass[place] - mass[place - 1])) * step;
  return Math.sqrt(bounded) * Math.tan(angle);
}

/** The mean, and each caller's pull on it. The squares of the pulls add up to the mean's variance. */
function summarised(observations) {
  const mean = d3.mean(observations, ([value]) => value);
  const pulls = new Map();
  for (const [value, caller] of observations) pulls.set(caller, (pulls.get(caller) ?? 0) + value - mean);
  const factor = Math.sqrt(pulls.size / (pulls.size - 1)) / observations.length;
  for (const [caller, pull] of pulls) pulls.set(caller, pull * factor);
  return { mean, pulls, variance: d3.sum(pulls.values(), (pull) => pull ** 2), freedom: pulls.size - 1 };
}

/** Agresti's made-up successes and failures, which keep the interval of a share honest near 0 and 1. */
const padded = (observations, each) => [...observations, ...d3.range(2 * each).map((place) => [place % 2, Symbol()])];
const hasEnough = (observations) => new Set(observations.map(([, caller]) => caller)).size >= LEAST_CALLERS;
const meanOf = (observations) => d3.mean(observations, ([value]) => value);
const NO_SPREAD = 1e-18;

function meanWithInterval(observations, isShare) {
  const value = meanOf(observations);
  if (!hasEnough(observations)) return { value };
  const { mean, variance, freedom } = summarised(padded(observations, isShare ? 2 : 0));
  if (variance < NO_SPREAD) return { value };
  const reach = criticalT(0.95, freedom) * Math.sqrt(variance);
  const [low, high] = [mean - reach, mean + reach];
  return isShare ? { value, low: Math.max(low, 0), high: Math.min(high, 1) } : { value, low, high };
}

/** Welch's interval for the first mean less the second, allowing for callers who are in both. */
function differenceWithInterval(these, those, isShare, level) {
  if (!these.length || !those.length) return {};
  const value = meanOf(these) - meanOf(those);
  if (!hasEnough(these) || !hasEnough(those)) return { value };
  const [one, other] = [these, those].map((observations) => summarised(padded(observations, isShare ? 1 : 0)));
  const apart = one.variance + other.variance;
  const variance = apart - 2 * d3.sum(one.pulls, ([caller, pull]) => pull * (other.pulls.get(caller) ?? 0));
  if (variance < NO_SPREAD) return { value };
  const freedom = apart ** 2 / (one.variance ** 2 / one.freedom + other.variance ** 2 / other.freedom);
  const reach = criticalT(level, freedom) * Math.sqrt(variance);
  return { value, low: one.mean - other.mean - reach, high: one.mean - other.mean + reach };
}
