// Draws the charts that `plots.slider` describes. It comes with each chart, so that a notebook,
// a report and the site all show the same picture with no other file.
(() => {
  const short = (number) => String(+number.toPrecision(3));

  function add(parent, tag, attributes, text = "") {
    const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.textContent = text;
    return parent.appendChild(element);
  }

  function scale(ticks, from, to) {
    return (value) => from + ((value - ticks[0]) / (ticks.at(-1) - ticks[0])) * (to - from);
  }

  function bottomAxis(svg, ticks, x, top, bottom, title) {
    for (const tick of ticks) {
      add(svg, "path", {d: `M${x(tick)},${top}V${bottom}`, stroke: "#ddd"});
      add(svg, "text", {x: x(tick), y: bottom + 16, "text-anchor": "middle"}, tick);
    }
    const middle = (x(ticks[0]) + x(ticks.at(-1))) / 2;
    add(svg, "text", {x: middle, y: bottom + 34, "text-anchor": "middle"}, title);
    return bottom + 40;
  }

  // Each of these draws one frame, and returns the height that it took.
  const drawers = {
    bars(svg, chart, values, width) {
      const x = scale(chart.ticks, 16, width - 16);
      const height = bottomAxis(svg, chart.ticks, x, 0, 42 * chart.series.length + 4, chart.title);
      const marks = add(svg, "g", {class: "role-mark"});
      chart.series.forEach(({name, colour}, n) => {
        const value = values[n] ?? null;
        const label = `${name}: ${value === null ? "no value" : short(value)}`;
        add(svg, "text", {x: 20, y: 42 * n + 15}, label);
        add(marks, "path", {d: `M${x(0)},${42 * n + 21}H${x(value)}v18H${x(0)}z`, fill: colour});
      });
      return height;
    },

    stack(svg, chart, values, width) {
      const x = scale(chart.ticks, 16, width - 16);
      const height = bottomAxis(svg, chart.ticks, x, 0, 56, chart.title);
      const marks = add(svg, "g", {class: "role-mark"});
      let total = 0;
      chart.series.forEach(({colour}, n) => {
        const start = x(total);
        total += values[n] ?? 0;
        add(marks, "path", {d: `M${start},6H${x(total)}v44H${start}z`, fill: colour});
      });
      return height;
    },

    lines(svg, chart, values, width) {
      const left = 14 + 8 * Math.max(...chart.ticks.map((tick) => String(tick).length));
      const x = scale([chart.along[0], chart.along.at(-1)], left, width - 16);
      const y = scale(chart.ticks, 220, 28);
      add(svg, "text", {x: 0, y: 13}, chart.title);
      for (const tick of chart.ticks) {
        add(svg, "path", {d: `M${left},${y(tick)}H${width - 16}`, stroke: "#ddd"});
        add(svg, "text", {x: left - 6, y: y(tick) + 4, "text-anchor": "end"}, tick);
      }
      const height = bottomAxis(svg, chart.along_ticks, x, 28, 220, chart.along_title);
      const marks = add(svg, "g", {class: "role-mark", fill: "none", "stroke-width": 2.2});
      chart.series.forEach(({colour, dashes}, n) => {
        const points = (values[n] ?? []).flatMap((value, i) =>
          value === null ? [] : `${x(chart.along[i])},${y(value)}`);
        if (!points.length) return;
        add(marks, "path", {d: `M${points.join("L")}`, stroke: colour, "stroke-dasharray": dashes});
      });
      return height;
    },
  };

  // The legend wraps like text: an entry that does not fit starts a new line.
  function legend(svg, chart, values, width, top) {
    let left = 0;
    chart.series.forEach(({name, colour, dashes}, n) => {
      const stacked = chart.mark === "stack";
      const label = stacked ? `${name}: ${short(values[n] ?? 0)}` : name;
      const needed = 44 + 7.5 * label.length;
      if (left && left + needed > width) [left, top] = [0, top + 20];
      const look = stacked ? {"stroke-width": 12} : {"stroke-width": 2.2, "stroke-dasharray": dashes};
      add(svg, "path", {d: `M${left},${top + 10}h24`, stroke: colour, ...look});
      add(svg, "text", {x: left + 30, y: top + 14}, label);
      left += needed;
    });
    return top + 22;
  }

  function start(holder) {
    const chart = JSON.parse(holder.dataset.chart);
    const inputs = [...holder.querySelectorAll("input")];
    const note = holder.querySelector(".slider-note");
    const svg = add(holder, "svg", {role: "img", "font-size": 13, fill: "#222", width: "100%"});
    svg.setAttribute("aria-label", chart.description);
    note.after(svg);

    function draw() {
      const place = inputs.map((input) => Math.round((input.value - input.min) / input.step));
      const [values, sentence] = chart.frames[place.join()] ?? [[], "Nothing was computed here."];
      const width = svg.getBoundingClientRect().width || 600;
      for (const input of inputs) input.nextElementSibling.textContent = input.value;
      note.textContent = sentence;
      svg.replaceChildren();
      let height = drawers[chart.mark](svg, chart, values, width);
      if (chart.mark !== "bars") height = legend(svg, chart, values, width, height);
      svg.setAttribute("height", height);
      svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
    }

    holder.addEventListener("input", draw);
    new ResizeObserver(() => requestAnimationFrame(draw)).observe(holder);
    draw();
  }

  for (const holder of document.querySelectorAll("div.slider[data-chart]")) {
    if (!holder.querySelector("svg")) start(holder);
  }
})();
