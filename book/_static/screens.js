// What a narrow screen needs, and CSS alone cannot do.
addEventListener("load", async () => {
  // A wide table is stacked on a phone, where each cell needs the name of its column.
  for (const table of document.querySelectorAll(".bd-article table.table")) {
    const names = [...table.querySelectorAll("thead th")].map((cell) => cell.textContent);
    const cells = [...table.querySelectorAll("td")];
    const isWide = names.length > 5 || cells.some((cell) => cell.textContent.length > 50);
    if (!isWide || table.closest(".tally")) continue;
    table.classList.add("stacked");
    if (!table.closest(".scoreboard")) for (const cell of cells) cell.dataset.column = names[cell.cellIndex];
  }

  // A tap switches a figure between its legible size and a view of the whole.
  for (const image of document.querySelectorAll(".topicbook figure > img")) {
    image.onclick = () => image.classList.toggle("whole");
  }

  // MathJax does not break lines, so a long equation shrinks. Past this limit it scrolls instead.
  const SMALLEST = 0.7;
  await window.MathJax?.startup.promise;
  const fit = (block) => {
    const equation = block.querySelector("mjx-math");
    equation.style.fontSize = "";
    const share = (block.clientWidth - 4) / equation.offsetWidth;
    if (share < 1) equation.style.fontSize = `${Math.max(share, SMALLEST)}em`;
  };
  const equations = document.querySelectorAll("div.math:has(mjx-math)");
  equations.forEach(fit);
  addEventListener("resize", () => equations.forEach(fit));
});
