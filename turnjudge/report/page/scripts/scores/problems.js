// The calls that failed, and the problems of those that were scored.

const MOST_PROBLEMS = 100;

function problemsCard() {
  const others = d3.sum(data.problems, ({ failed }) => !failed);
  const title = [
    failedCalls.size && `${counted(failedCalls.size, "call")} could not be scored`,
    others && `${counted(others, "problem")} in scored calls`,
  ];
  return h("details.card.problems", h("summary", title.filter(Boolean).join("; ")), problemList(data.problems));
}

function problemList(problems) {
  const shown = problems.slice(0, MOST_PROBLEMS);
  return [
    pairs(shown.map(({ call, problem }) => [call, problem ?? "The reason is withheld from a private report."])),
    shown.length < problems.length && h("p.note", `These are the first ${MOST_PROBLEMS}. All are in problems.csv.`),
  ];
}
