// Finding what was typed. Every word must occur in the call, in any order, whatever its case, accents and punctuation.

const LONGEST_QUERY = 300; // characters; browsers refuse very long patterns
const PARTIES = /the (customer|agent)( said)?/gi; // all reasons name them, which must not hide who said "agent"
const ACCENTS = /[\u0300-\u036f]*/;
/** Accents become characters of their own, which a pattern can skip. Patterns are tested on such text only. */
const decomposed = (text) => (text ?? "").normalize("NFD");

const TWINS = { l: "[lł]", o: "[oø]", d: "[dđ]", s: "(?:[sß]|(?<=ß))" }; // letters that do not decompose
const PLAIN = { ł: "l", ø: "o", đ: "d", ß: "ss" };
const IN_WORD = "[\\p{LC}\\d\\u0300-\\u036f]"; // of scripts that put spaces between words

/** What may stand before the `rest` of a term, where `typed` stood between it and the letter `before`. */
function gapPattern(before, typed, rest) {
  const [inNumber, atThousands] = [/^\d\d/.test(before + rest), /^(\d{3})+(?!\d)/.test(rest)];
  if (!typed) return !inNumber ? "['’.-]?" : atThousands ? "[,.]?" : "";
  return /\s/.test(typed) || (inNumber && !atThousands) ? "[\\p{P}\\s]+" : "[\\p{P}\\s]*";
}

/** A pattern for a word or a phrase, or "" if it is only punctuation. */
function patternOf(term) {
  const bare = decomposed(term)
    .toLowerCase()
    .replace(new RegExp(ACCENTS, "g"), "")
    .replace(/[łøđß]/g, (one) => PLAIN[one]);
  const letters = [...bare.matchAll(/([\p{P}\s]*)([^\p{P}\s])/gu)].map(({ 1: typed, 2: letter, index }, place, all) => {
    const gap = place ? gapPattern(all[place - 1][2], typed, bare.slice(index + typed.length)) : "";
    return gap + (TWINS[letter] ?? `\\u{${letter.codePointAt(0).toString(16)}}`) + ACCENTS.source;
  });
  const isQuoted = /^["“„].*["“”]$/.test(bare);
  const isShort = /^[a-z]{1,3}\b/.test(bare); // or "no" would find "know"
  if (!letters.length) return "";
  return (isQuoted || isShort ? `(?<!${IN_WORD})` : "") + letters.join("") + (isQuoted ? `(?!${IN_WORD})` : "");
}

/** The `terms` that must all occur, and the whole `phrase`. Words in double quotes are one term. */
function searchQuery() {
  const typed = chosen("q").slice(0, LONGEST_QUERY);
  const patterns = (typed.match(/["“„][^"“”]*["“”]|\S+/g) ?? []).map(patternOf).filter(Boolean);
  const compiled = (pattern) => new RegExp(pattern, "iu");
  return { terms: patterns.map(compiled), phrase: compiled(patternOf(typed)) };
}

let textsLoaded, whyNoWords;
/** Give every call its `texts`, one a turn. This happens on the first search. */
async function loadTexts() {
  for (const [number, inPart] of d3.group(calls, (call) => call.part)) {
    const { text = [] } = await loadPart(number);
    for (const call of inPart) call.texts = text.slice(call.first, call.first + call.count).map(decomposed);
  }
}

/** Whether a call has all terms. Without the report's folder, all but the words can still be searched. */
async function termsTest() {
  const { terms } = searchQuery();
  if (terms.length && folder.words) await (textsLoaded ??= loadTexts().catch((error) => (whyNoWords = error.message)));
  const tests = terms.map((term) => {
    const has = (text) => text && term.test(decomposed(text));
    const hits = columns.map((column) => column.values.map(has));
    return (call) =>
      columns.some((column, number) => hits[number][column.codes[call.place]]) ||
      [call.id, call.status, call.reason?.replace(PARTIES, "")].some(has) ||
      call.texts?.some((text) => term.test(text));
  });
  return (call) => tests.every((test) => test(call));
}

/** What the list of scored calls cannot show of a search: that it missed the words, and the failed calls it found. */
function searchNotes() {
  const { terms } = searchQuery();
  if (!terms.length) return [];
  const isFound = ({ call, problem }) =>
    terms.every((term) => term.test(decomposed(`failed\n${call}\n${problem ?? ""}`)));
  const found = data.problems.filter((problem) => problem.failed && isFound(problem));
  const title = `${counted(new Set(found.map(({ call }) => call)).size, "matching call")} could not be scored`;
  return [
    whyNoWords && h("p.warning", h("b", "What was said could not be searched. "), whyNoWords),
    found.length > 0 &&
      h("details.problems.warning", { open: found.length <= 5 }, h("summary", title), problemList(found)),
  ].filter(Boolean);
}

/** The number of the turn that has the whole phrase or else most of the terms, if any has one. */
function bestHit(texts, { terms, phrase }) {
  if (!terms.length || !texts) return null;
  const scores = texts.map((text) => d3.sum([phrase, ...terms], (pattern) => pattern.test(decomposed(text))));
  return d3.max(scores) > 0 ? d3.maxIndex(scores) + 1 : null;
}

/** The text in pieces, with the phrase marked, or else the terms. */
function highlighted(text, { terms, phrase }) {
  if (!terms.length) return [text];
  const patterns = phrase.test(decomposed(text)) ? [phrase] : terms;
  return decomposed(text)
    .split(new RegExp(`(${patterns.map(({ source }) => source).join("|")})`, "iu"))
    .map((piece, place) => (place % 2 ? h("mark", piece.normalize()) : piece.normalize()));
}
