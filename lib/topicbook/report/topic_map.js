/* The map of documents. A user's text only ever reaches the page as textContent.
   The book puts this script on one line, so every statement ends with a semicolon. */
for (const figure of document.querySelectorAll(".topic-map:not(.ready)")) {
  figure.classList.add("ready");
  const part = (selector) => figure.querySelector(selector);
  const { points, fine, tree, ids, texts } = JSON.parse(part("script").textContent);
  const canvas = part("canvas"), search = part("input"), menu = part("select");
  const palette = ["#0173b2", "#de8f05", "#029e73", "#d55e00", "#cc78bc", "#8c6d31", "#56b4e9", "#7a1f5c", "#6b6b00", "#444444"];
  const colour = (n) => palette[n] ?? `hsl(${(n * 137.5) % 360} 60% ${35 + (n % 3) * 10}%)`;
  const topicOf = (row) => tree[fine[row]][0];
  const describe = (row) => `${ids[row]} · ${tree[fine[row]][1]} · ${tree[fine[row]][2]}`;
  const everyRow = ids.map((_, row) => row);
  let shown = everyRow, searchable = null, xs = [], ys = [], waiting = 0;

  const names = new Map(tree.map(([topic, name]) => [topic, name]));
  for (const topic of [...names.keys()].sort((a, b) => a - b)) {
    menu.add(new Option(`${topic}. ${names.get(topic)}`, topic));
  }

  const drawNames = (pen, groups, nameOf) => {
    const taken = [], width = canvas.clientWidth;
    const median = (rows, values) => Float32Array.from(rows, (row) => values[row]).sort()[rows.length >> 1];
    Object.assign(pen, { globalAlpha: 1, font: "600 12px system-ui, sans-serif", lineWidth: 4, lineJoin: "round", strokeStyle: "white", fillStyle: "#1c2128" });
    /* A name goes on the group's most crowded spot, since its middle may be empty. */
    const crowded = (members) => {
      const cells = new Map();
      for (const row of members) {
        const cell = `${Math.round((8 * xs[row]) / width)} ${Math.round((8 * ys[row]) / width)}`;
        (cells.get(cell) ?? cells.set(cell, []).get(cell)).push(row);
      }
      return [...cells.values()].reduce((a, b) => (b.length > a.length ? b : a));
    };
    for (const rows of [...groups.values()].sort((a, b) => b.length - a.length).map(crowded)) {
      const whole = nameOf(rows[0]), name = whole.length > 30 ? `${whole.slice(0, 29)}…` : whole;
      const size = pen.measureText(name).width, middle = Math.max(30, median(rows, ys));
      const left = Math.max(2, Math.min(width - size - 2, median(rows, xs) - size / 2));
      const isFree = (y) => !taken.some(([l, t, s]) => left < l + s + 4 && l < left + size + 4 && Math.abs(t - y) < 15);
      const top = [middle, middle - 16, middle + 16].find(isFree);
      if (top === undefined) continue;
      taken.push([left, top, size]);
      pen.strokeText(name, left, top);
      pen.fillText(name, left, top);
    }
  };

  const draw = () => {
    const scale = Math.max(2, window.devicePixelRatio), pen = canvas.getContext("2d");
    const width = canvas.clientWidth, height = canvas.clientHeight;
    canvas.width = width * scale;
    canvas.height = height * scale;
    pen.scale(scale, scale);
    xs = everyRow.map((row) => 12 + (points[2 * row] / 4095) * (width - 24));
    ys = everyRow.map((row) => 12 + (points[2 * row + 1] / 4095) * (height - 24));
    const dots = (rows, fill, among) => {
      const side = Math.max(1.2, Math.min(6, width / 5 / Math.sqrt(among)));
      pen.fillStyle = fill;
      for (const row of rows) pen.fillRect(xs[row] - side / 2, ys[row] - side / 2, side, side);
    };
    if (shown !== everyRow) dots(everyRow, "#dde1e6", ids.length);
    /* One topic alone is coloured by its finer topics. */
    const isOneTopic = menu.value !== "", groups = new Map();
    for (const row of shown) {
      const key = isOneTopic ? fine[row] : topicOf(row);
      (groups.get(key) ?? groups.set(key, []).get(key)).push(row);
    }
    pen.globalAlpha = 0.75;
    [...groups].forEach(([key, rows], n) => dots(rows, colour(isOneTopic ? n : key), shown.length));
    drawNames(pen, groups, (row) => tree[fine[row]][isOneTopic ? 2 : 1]);
  };

  const passage = (row, word = "") => {
    const text = texts[row] ?? "", start = Math.max(0, text.toLowerCase().indexOf(word) - 60);
    return (start ? "…" : "") + text.slice(start, start + 220) + (text.length > start + 220 ? "…" : "");
  };

  const fill = (element, row, word) => {
    const heading = document.createElement("b");
    heading.textContent = describe(row);
    element.replaceChildren(heading, ` ${passage(row, word)}`);
    return element;
  };

  const filter = () => {
    const typed = search.value.toLowerCase().match(/["“„][^"“”]+["“”]?|[^\s"“”„]+/g) ?? [];
    const words = typed.map((term) => term.replace(/["“”„]/g, "").trim());
    /* A term must start a word, in scripts that have spaces. */
    const patterns = words.map((word) => new RegExp(`(?<![a-zà-ÿа-яё])${word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}`));
    searchable ??= everyRow.map((row) => (texts.length ? `${ids[row]} ${texts[row]}` : describe(row)).toLowerCase());
    const isWanted = (row) => (menu.value === "" || topicOf(row) === Number(menu.value)) && patterns.every((pattern) => pattern.test(searchable[row]));
    const isFiltered = words.length > 0 || menu.value !== "";
    shown = isFiltered ? everyRow.filter(isWanted) : everyRow;
    const count = `${shown.length.toLocaleString("en")} of ${ids.length.toLocaleString("en")} documents.`;
    part("[role=status]").textContent = isFiltered ? count + (shown.length > 8 ? " The first 8:" : "") : "";
    const listed = isFiltered ? shown.slice(0, 8) : [];
    part(".found").replaceChildren(...listed.map((row) => fill(document.createElement("p"), row, words[0])));
    part(".pointed").textContent = "Point at a document, or tap it.";
    draw();
  };

  const point = (event) => {
    let nearest = -1, least = 20 ** 2;
    const { offsetX, offsetY } = event;
    for (const row of shown) {
      const distance = (xs[row] - offsetX) ** 2 + (ys[row] - offsetY) ** 2;
      if (distance < least) [nearest, least] = [row, distance];
    }
    if (nearest >= 0) fill(part(".pointed"), nearest);
  };

  search.addEventListener("input", () => {
    clearTimeout(waiting);
    waiting = setTimeout(filter, 120);
  });
  menu.addEventListener("change", filter);
  canvas.addEventListener("pointermove", point);
  canvas.addEventListener("pointerdown", point);
  new ResizeObserver(draw).observe(canvas);
  /* Paper cannot be unfolded. */
  window.addEventListener("beforeprint", () => {
    for (const folded of document.querySelectorAll(".topicbook details")) folded.open = true;
  });
}
