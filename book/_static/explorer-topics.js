// The explorer of topics: one topic's words, and the documents that are typical of it.
document.addEventListener("DOMContentLoaded", () => explorer.start("topic-explorer", (root, corpora) => {
  const { add, choose, classesOf, coloursOf, counted, credit, map, menu, place, sizeOf, slider } = explorer;
  const controls = add(root, "div", { class: "controls" });
  const corpusMenu = menu(controls, "Corpus", "corpus"), modelMenu = menu(controls, "Model", "model");
  const kSlider = slider(controls, "Number of topics", "k"), topicMenu = menu(controls, "Topic", "topic");
  const status = add(root, "p", { role: "status" }), view = add(root, "div");

  function showWords(parent, topic) {
    add(parent, "p", { class: "heading" }, "Its words, by weight");
    const list = add(parent, "ol", { class: "words" });
    topic.words.split(" ").forEach((word, i) => {
      const item = add(list, "li");
      add(item, "span", {}, word);
      add(item, "meter", { max: 100, value: topic.weights[i], "aria-label": `Weight of ${word}` });
    });
  }

  function showMap(parent, corpus, fit, topic) {
    const svg = map(parent, corpus, fit, "The documents, with those of the chosen topic highlighted"), colours = coloursOf(fit);
    colours.forEach((colour, row) => svg.children[row].classList.toggle("faint", colour !== topic.colour));
    for (const row of topic.typical) {
      const [cx, cy] = place(corpus.points[row]);
      add(svg, "circle", { cx, cy, r: 7, class: "ring" });
    }
    svg.onclick = (event) => {  // the nearest document, since a finger seldom hits a dot
      const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
      const distances = corpus.points.map(place).map(([x, y], row) => (colours[row] < 0 ? Infinity : Math.hypot(x - at.x, y - at.y)));
      choose(root, "topic", colours[distances.indexOf(Math.min(...distances))]);
    };
  }

  function showDocuments(parent, name, corpus, topic) {
    add(parent, "p", { class: "heading" }, "Its typical documents, ringed on the map");
    const list = add(parent, "ol", { class: "documents" });
    for (const row of topic.typical) {
      const item = add(list, "li"), { id, words } = corpus.documents[row];
      add(item, "b", {}, `Document ${id}`);
      add(item, "span", {}, `, of the class ${corpus.classes[corpus.class_of[row]]}. Telling words: ${words.replaceAll(" ", ", ")}.`);
    }
    add(parent, "p", {}, "To read the first of them in full, run this:");
    const id = corpus.documents[topic.typical[0]].id;
    add(parent, "pre", {}, `import topicbook as tb\n\ncorpus = tb.load_corpus("${name}")\nprint(corpus.take(corpus.ids == "${id}").texts[0])`);
  }

  return (address) => {
    const name = corpusMenu(address, Object.keys(corpora)), corpus = corpora[name];
    const model = modelMenu(address, Object.keys(corpus.models)), ks = corpus.settings.ks;
    const fit = corpus.models[model].fits[kSlider(address, ks[0], ks.at(-1), corpus.classes.length)];
    const names = fit.topics.map((topic) => topic.words.split(" ").slice(0, 3).join(", "));
    const colour = topicMenu(address, fit.topics.map((topic) => String(topic.colour)), names);
    const topic = fit.topics.find((topic) => topic.colour === Number(colour));
    const classes = classesOf(corpus, fit, topic).map(([label, count]) => `${label} ${count}`);
    status.textContent = `This topic has ${counted(sizeOf(fit, topic), "document")}. By class: ${classes.join(", ")}.`;

    view.replaceChildren();
    const halves = add(view, "div", { class: "halves" });
    showWords(add(halves, "div"), topic);
    showMap(halves, corpus, fit, topic);
    showDocuments(view, name, corpus, topic);
    credit(view, name, corpus);
  };
}));
