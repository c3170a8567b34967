// Finding what was typed. Every word must occur in the call, in any order, whatever its case, accents and punctuation.

const LONGEST_QUERY = 300; // characters; browsers refuse very long patterns
const PARTIES = /the (customer|agent)( said)?/gi; // all reasons name them, which must not hide who said "agent"
const ACCENTS = /[\u0300-\u036f]*/;
/** Accents become characters of their own, which a pattern can skip. Patterns are tested on such text only. */
const decomposed = (text) => (text ?? "").normalize("NFD");

/** A pattern for a word or a phrase, or "" if it is only punctuation. "dont" finds "don't", but "12" not "1-2". */
function patternOf(typed) {
  const bare = decomposed(typed).replace(new RegExp(ACCENTS, "g"), "");
  const words = bare.match(/[^\p{P}\s]+/gu) ?? [];
  const letter = (one) => `\\u{${one.codePointAt(0).toString(16)}}${ACCENTS.source}`;
  const spelt = (word) => [...word].map(letter).join(/\d/.test(word) ? "" : "['’.-]?");
  const wordStart = /^[a-z]{1,3}$/i.test(words[0]) ? "(?<![a-z\\u0300-\\u036f])" : ""; // or "no" would find "know"
  return words.length ? wordStart + words.map(spelt).join("[\\p{P}\\s]*") : "";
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
