// What the explorers share: controls whose values are in the address, and drawing.
// Each explorer reads recorded data from its own page, and fetches nothing.
const explorer = (() => {
  const COLOURS = ["#0173b2", "#de8f05", "#029e73", "#d55e00", "#cc78bc", "#ca9161", "#56b4e9", "#949494", "#b8a900", "#8a4fd3"];
  const SHAPES = [
    "M-2.6,0a2.6,2.6 0 1,0 5.2,0a2.6,2.6 0 1,0 -5.2,0",
    "M0,-3.4L3.4,2.8H-3.4Z",
    "M-2.5,-2.5h5v5h-5Z",
    "M0,-3.6L3.6,0L0,3.6L-3.6,0Z",
  ];
  const SVG_TAGS = new Set(["svg", "path", "polyline", "circle", "text"]);
  const MAP_SIDE = 340;

  function add(parent, tag, attributes = {}, text = "") {
    const node = SVG_TAGS.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    node.textContent = text;
    return parent.appendChild(node);
  }

  // Calls `build(root, data)` if the page has this explorer. It makes the controls and returns
  // `show(address)`, which sets them from the address and draws. A control's name is its key there.
  function start(id, build) {
    const root = document.getElementById(id);
    if (!root) return;
    const show = build(root, JSON.parse(root.querySelector("script").textContent));
    const withControls = () => {
      const address = new URLSearchParams(location.search);
      for (const control of root.querySelectorAll("select, input")) address.set(control.name, control.value);
      return address;
    };
    root.addEventListener("input", () => show(withControls()));
    root.addEventListener("change", () => {  // a slider that is dragged makes one step for Back
      show(withControls());
      history.pushState(null, "", `?${withControls()}`);
    });
    addEventListener("popstate", () => show(new URLSearchParams(location.search)));
    show(new URLSearchParams(location.search));
  }

  function labelled(parent, label, tag, attributes) {
    const row = add(parent, "div", { class: `control ${tag}` }), id = `explorer-${attributes.name}`;
    add(row, "label", { for: id }, label);
    return add(row, tag, { id, ...attributes });
  }

  // A control is a function. Given the address and what is on offer, it shows the address's value,
  // or a default if that value is not on offer, and returns it.
  function menu(parent, label, name) {
    const select = labelled(parent, label, "select", { name });
    return (address, values, texts = values) => {
      if ([...select.options].map((option) => option.value + option.text).join() !== values.map((v, i) => v + texts[i]).join()) {
        select.replaceChildren(...values.map((value, i) => new Option(texts[i], value)));
      }
      select.value = values.includes(address.get(name)) ? address.get(name) : values[0];
      return select.value;
    };
  }

  function slider(parent, label, name) {
    const input = labelled(parent, label, "input", { name, type: "range" });
    const number = add(input.parentNode, "span", { "aria-hidden": true });
    return (address, min, max, fallback) => {
      Object.assign(input, { min, max, value: parseInt(address.get(name)) || fallback });
      number.textContent = input.value;
      return Number(input.value);
    };
  }

  // Sets a control as the reader would.
  function choose(root, name, value) {
    const control = root.querySelector(`[name=${name}]`);
    if (control.value === String(value)) return;
    control.value = value;
    control.dispatchEvent(new Event("change", { bubbles: true }));
  }

  // The colour of each document in a fit, which is -1 if it has no topic.
  const coloursOf = (fit) => [...fit.colours].map((letter) => letter.charCodeAt(0) - "A".charCodeAt(0));
  const place = (point) => point.map((value) => 10 + (value * (MAP_SIDE - 20)) / 999);

  function mark(svg, colour, [x, y]) {
    const style = colour < 0
      ? { d: SHAPES[0], fill: "none", class: "axis" }
      : { d: SHAPES[Math.floor(colour / COLOURS.length) % SHAPES.length], fill: COLOURS[colour % COLOURS.length] };
    return add(svg, "path", { ...style, transform: `translate(${x},${y})` });
  }

  function swatch(parent, colour) {
    mark(add(parent, "svg", { viewBox: "-4 -4 8 8", class: "swatch", "aria-hidden": true }), colour, [0, 0]);
  }

  function map(parent, corpus, fit, label) {
    const svg = add(parent, "svg", { viewBox: `0 0 ${MAP_SIDE} ${MAP_SIDE}`, class: "map", role: "img", "aria-label": label });
    coloursOf(fit).forEach((colour, row) => mark(svg, colour, place(corpus.points[row])));
    return svg;
  }

  // How many of a topic's documents are in each class, as [class, count] with the largest first.
  function classesOf(corpus, fit, topic) {
    const counts = corpus.classes.map((name) => [name, 0]);
    coloursOf(fit).forEach((colour, row) => colour === topic.colour && counts[corpus.class_of[row]][1]++);
    return counts.filter(([, count]) => count).sort((a, b) => b[1] - a[1]);
  }

  const sizeOf = (fit, topic) => coloursOf(fit).filter((colour) => colour === topic.colour).length;
  const counted = (n, noun) => `${n} ${noun}${n === 1 ? "" : "s"}`;

  function credit(parent, name, corpus) {
    const shown = `The map shows ${corpus.points.length} documents.`;
    add(parent, "p", { class: "aside" }, `${name}: ${corpus.about}. ${shown} Credit: ${corpus.credit}. Terms: ${corpus.terms}.`);
  }

  function scale(values, from, to) {
    const low = Math.min(...values), high = Math.max(...values);
    return Object.assign((value) => from + ((to - from) * (value - low)) / (high - low || 1), { low, high });
  }

  // Lines of [x, y] points. A dot marks the point at `current`, and a dashed line that at `chosen`.
  function chart(parent, title, xName, lines, current, chosen) {
    const [width, left, top, bottom] = [340, 48, 30, 170];
    const svg = add(parent, "svg", { viewBox: `0 0 ${width} 205`, class: "chart", role: "img", "aria-label": title });
    const x = scale(lines.flat().map((p) => p[0]), left + 8, width - 14), y = scale(lines.flat().map((p) => p[1]), bottom - 6, top);
    const label = (text, x, y, anchor) => add(svg, "text", { x, y, "text-anchor": anchor }, text);
    label(title, 0, 13, "start").setAttribute("font-weight", "bold");
    add(svg, "polyline", { points: `${left},${top - 6} ${left},${bottom} ${width - 6},${bottom}`, class: "axis" });
    for (const value of [y.low, y.high]) label(Number(value.toFixed(value < 10 ? 3 : 1)), left - 4, y(value) + 4, "end");
    for (const value of new Set([x.low, x.high, chosen ?? x.low])) label(value, x(value), bottom + 14, "middle");
    label(xName, (left + width) / 2, bottom + 31, "middle");
    if (chosen) add(svg, "polyline", { points: `${x(chosen)},${top - 6} ${x(chosen)},${bottom}`, class: "axis", "stroke-dasharray": "4 3" });
    lines.forEach((points, i) => {
      const style = { fill: "none", stroke: COLOURS[i], "stroke-width": 2, "stroke-dasharray": i ? "4 3" : "none" };
      add(svg, "polyline", { points: points.map((p) => `${x(p[0])},${y(p[1])}`).join(" "), ...style });
      const point = points.find((p) => p[0] === current);
      if (point) add(svg, "circle", { cx: x(point[0]), cy: y(point[1]), r: 5, fill: COLOURS[i] });
    });
  }

  return { add, chart, choose, classesOf, coloursOf, counted, credit, map, menu, place, sizeOf, slider, start, swatch };
})();
