// Sphinx ranks search results by this object. The numbers are its own, and `score` is ours.
var Scorer = {
  objNameMatch: 11,
  objPartialMatch: 6,
  objPrio: { 0: 15, 1: 5, 2: -5 },
  objPrioDefault: 0,
  title: 15,
  partialTitle: 7,
  term: 5,
  partialTerm: 2,

  // First come the pages that teach what was asked for, then its entry in the API reference.
  // Entries that only have it somewhere in their name come last.
  score([page, title, anchor, , score]) {
    const query = new URLSearchParams(location.search).get("q").trim().toLowerCase();
    const name = title.toLowerCase();
    if (page.startsWith("guide/api/") && anchor) {
      return `.${name}`.endsWith(`.${query.replace(/^tb\./, "")}`) ? 200 : Math.min(score, 4);
    }
    const isInTitle = !anchor && score >= Scorer.title && name.includes(query);
    return isInTitle && /^(course|methods)\//.test(page) ? 300 : score;
  },
};
