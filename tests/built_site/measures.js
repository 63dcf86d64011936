// Each measure returns a description of every fault of one kind on the open page.
const measures = (() => {
  // Our figures' tick labels are 9.24 points, and the attribute "width" counts 100 to an inch.
  const LABEL_PIXELS = (9.24 / 72) * 100;
  const article = document.querySelector("article.bd-article") ?? document.body;
  const box = (node) => node.getBoundingClientRect();
  const overflows = (node) => node.scrollWidth > node.clientWidth + 1;
  const find = (selector, isFault) => () =>
    [...article.querySelectorAll(selector)]
      .filter((node) => node.checkVisibility() && isFault(node))
      .map((node) => `${node.tagName} ${node.alt ?? node.textContent.slice(0, 60)}`);

  return {
    broken: find("mjx-merror, img:not([alt]), img[alt='']", () => true),
    pageTooWide: () => (document.documentElement.scrollWidth > innerWidth ? ["the page"] : []),
    smallFigures: find(".topicbook img", (image) => {
      const source = image.parentNode.querySelector("source");
      const drawn = (source?.srcset === image.currentSrc ? source : image).getAttribute("width");
      return (LABEL_PIXELS * box(image).width) / drawn < 10;
    }),
    illegibleEquations: find("div.math", (block) => {
      const math = block.querySelector("mjx-math");
      return box(math).width > block.clientWidth || parseFloat(getComputedStyle(math).fontSize) < 12;
    }),
    scrollsWithNoHint: find("figure, :has(> table)", (node) =>
      overflows(node) && !getComputedStyle(node, "::before").content.includes("Scroll")),
    wideTables: find("table", (table) => box(table).width > Math.min(table.parentNode.clientWidth, article.clientWidth) + 1),
    longCells: find(".topicbook td", (cell) => cell.textContent.length > 160),
    cutOff: find("*:not(mjx-math *, mjx-assistive-mml, mjx-assistive-mml *, .headerlink)", (node) =>
      box(node).right > innerWidth + 1 || (overflows(node) && /auto|scroll|hidden/.test(getComputedStyle(node).overflowX))),
  };
})();
