// The explorer of word groups: what each topic that ENTM-TS adds does for the classifier.
document.addEventListener("DOMContentLoaded", () => explorer.start("group-explorer", (root, rows) => {
  const { add, chart, menu, slider } = explorer;
  const controls = add(root, "div", { class: "controls" });
  const methodMenu = menu(controls, "Groups from", "method"), groupSlider = slider(controls, "Groups added", "groups");
  const status = add(root, "p", { role: "status" }), view = add(root, "div", { class: "halves" });

  return (address) => {
    const method = methodMenu(address, [...new Set(rows.map((row) => row.method))]);
    const steps = rows.filter((row) => row.method === method);
    const shown = steps.slice(0, groupSlider(address, 1, steps.length, 1)), last = shown.at(-1);
    status.textContent = `${last.words} words. F1 is ${last.F1.toFixed(1)} on the test documents, and ${last["out of bag"].toFixed(1)} out of bag.`;

    view.replaceChildren();
    const lines = ["F1", "out of bag"].map((name) => steps.map((row) => [row.words, row[name]]));
    chart(view, "F1: test (solid) and out of bag (dashed)", "words", lines, last.words);
    const list = add(view, "ol", { class: "groups", reversed: "" });
    for (const row of shown.reverse()) add(list, "li", {}, row.added || "(no new word)");
  };
}));
