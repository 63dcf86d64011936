// The explorer of K: how the topics split as K grows, and where each criterion would stop.
document.addEventListener("DOMContentLoaded", () => explorer.start("k-explorer", (root, corpora) => {
  const { add, chart, counted, credit, map, menu, sizeOf, slider, swatch } = explorer;
  const MEASURES = {
    consensus: "probability of each K",
    aicdr: "change in distance between topics",
    elbow: "summed distance within topics",
    aqdeb: "angle of the elbow curve, in degrees",
    stability: "agreement of the top words",
  };
  const controls = add(root, "div", { class: "controls" });
  const corpusMenu = menu(controls, "Corpus", "corpus"), modelMenu = menu(controls, "Model", "model");
  const criterionMenu = menu(controls, "Criterion", "criterion"), kSlider = slider(controls, "Number of topics", "k");
  const status = add(root, "p", { role: "status" }), view = add(root, "div");

  return (address) => {
    const name = corpusMenu(address, Object.keys(corpora)), corpus = corpora[name];
    const model = modelMenu(address, Object.keys(corpus.models)), { criteria, fits } = corpus.models[model];
    const key = criterionMenu(address, Object.keys(criteria), Object.values(criteria).map((c) => c.name));
    const criterion = criteria[key], ks = corpus.settings.ks;
    const k = kSlider(address, ks[0], ks.at(-1), ks[0]), fit = fits[k];
    const empty = fit.topics.length < k ? ` At K = ${k}, ${model} leaves ${counted(k - fit.topics.length, "topic")} with no document.` : "";
    status.textContent = `With ${model}, ${criterion.name} chooses K = ${criterion.best}. The corpus has ${corpus.classes.length} classes.${empty}`;

    view.replaceChildren();
    const halves = add(view, "div", { class: "halves" });
    map(halves, corpus, fit, `The documents, coloured by their topic at K = ${k}`);
    const side = add(halves, "div");
    chart(side, `${criterion.name}: ${MEASURES[key]}`, "number of topics, K", [criterion.curve], k, criterion.best);
    const choices = Object.values(criteria).map((c) => `${c.name} ${c.best}`).join(", ");
    add(side, "p", { class: "aside" }, `The dot is your K, and the dashed line is the criterion's choice. All the choices: ${choices}.`);

    const list = add(view, "ul", { class: "topics" });
    for (const topic of fit.topics) {
      const item = add(list, "li"), there = new URLSearchParams({ corpus: name, model, k, topic: topic.colour });
      swatch(item, topic.colour);
      add(item, "a", { href: `topics.html?${there}` }, topic.words.split(" ").slice(0, 6).join(", "));
      add(item, "span", { class: "aside" }, ` ${counted(sizeOf(fit, topic), "document")}`);
    }
    credit(view, name, corpus);
  };
}));
