// Numbers as people read them. A value that is not known stays null.

const ifKnown = (format) => (value) => (value == null ? null : format(value));
const whole = ifKnown(d3.format(",d"));
const percent = ifKnown(d3.format(".0%"));
const fixed = (decimals) => ifKnown(d3.format(`.${decimals}f`));
const signed = (decimals) =>
  ifKnown((value) =>
    d3
      .format(`+.${decimals}f`)(value)
      .replace(/^.(?=[0.]+$)/, ""),
  );
const points = ifKnown((share) => signed(1)(100 * share));
const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const listed = (items) => new Intl.ListFormat("en-GB").format(items);
const naturalOrder = new Intl.Collator("en", { numeric: true }).compare;
const UNKNOWN = "–";

const clock = ifKnown((seconds) => {
  const two = (value) => String(Math.floor(value) % 60).padStart(2, "0");
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes}:${two(seconds)}` : `${Math.floor(minutes / 60)}:${two(minutes)}:${two(seconds)}`;
});
