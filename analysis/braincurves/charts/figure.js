// Draws each .bc-figure at its page's width and in its page's colours, and saves it as a picture.
(() => {
  const INK = "#e6edf3";
  const SOFT_INK = "#a8b1bb";
  const DARK = Object.entries({
    title: { color: INK, subtitleColor: SOFT_INK },
    axis: { labelColor: SOFT_INK, titleColor: INK, gridColor: "#30363d" },
    legend: { labelColor: INK, titleColor: INK },
    header: { labelColor: INK, titleColor: INK },
    text: { color: INK },
    rule: { color: SOFT_INK },
  });
  const systemDark = matchMedia("(prefers-color-scheme: dark)");
  const ruler = document.createElement("canvas").getContext("2d");

  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

  function isDark() {
    const theme = document.documentElement.dataset.theme;
    return theme === "dark" || (theme !== "light" && systemDark.matches);
  }

  function wrap(text, font, width) {
    ruler.font = font;
    const lines = [];
    for (const word of text.split(" ")) {
      const longer = `${lines.at(-1)} ${word}`;
      if (lines.length && ruler.measureText(longer).width <= width) lines[lines.length - 1] = longer;
      else lines.push(word);
    }
    return lines;
  }

  // The chart without what the reader has hidden. Its legend keeps those entries, in grey.
  function without(source, hidden) {
    const spec = structuredClone(source);
    const colour = ((spec.spec ?? spec).layer ?? [spec]).find((layer) => layer.encoding?.color);
    const field = colour?.encoding.color.field;
    if (!hidden.length || !field) return spec;
    spec.params = [...(spec.params ?? []), { name: "hidden", value: hidden }];
    const isHidden = (value) => `indexof(hidden, ${value}) >= 0`;
    for (const layer of (spec.spec ?? spec).layer ?? [spec]) {
      layer.transform = [{ filter: `!(${isHidden(`datum[${JSON.stringify(field)}]`)})` }, ...(layer.transform ?? [])];
    }
    const opacity = { expr: `${isHidden("datum.value")} ? 0.25 : 1` };
    spec.config.legend = { ...spec.config.legend, labelOpacity: opacity, symbolOpacity: opacity };
    return spec;
  }

  function fitted(spec, width, dark) {
    const layers = (spec.spec ?? spec).layer ?? [spec];
    const labels = layers.flatMap((layer) => layer.encoding?.color?.scale?.domain);
    const letters = Math.min(22, Math.max(8, ...labels.map((label) => `${label ?? ""}`.length)));
    const axis = spec.usermeta?.axis ?? 50;
    const legend = { columns: Math.max(1, Math.floor((width - axis) / (6 * letters + 28))) };
    const title = { limit: width - 12 };
    for (const [part, style] of Object.entries({ legend, title }).concat(dark ? DARK : [])) {
      spec.config[part] = { ...spec.config[part], ...style };
    }
    spec.background = "transparent";
    if (spec.facet && spec.columns) {
      // Only a divisor fills the last row, so that every column of panels ends in its axis.
      const fits = (count) => spec.columns % count === 0 && (width - axis) / count >= 120;
      spec.columns = [4, 3, 2].find(fits) ?? 1;
      spec.spec.width = Math.floor((width - axis) / spec.columns) - 18;
      // Stacked panels repeat the names of their rows, so each needs only the rows that it fills.
      if (spec.columns === 1 && spec.spec.height?.step) spec.resolve = { scale: { y: "independent" } };
    } else if (spec.mark || spec.layer) {
      spec.width = width;
      spec.autosize = { type: "fit-x", contains: "padding" };
    } else return spec; // Vega-Lite cannot fit these, so the stylesheet scales them down
    if (spec.usermeta?.notes) {
      const { font, title: { fontSize, subtitleFontSize } } = spec.config;
      spec.title.text = wrap(spec.usermeta.title, `bold ${fontSize}px ${font}`, width - 16);
      spec.title.subtitle = spec.usermeta.notes.flatMap((note) =>
        wrap(note, `${subtitleFontSize}px ${font}`, width - 16),
      );
    }
    return spec;
  }

  // On white and at one width, so that a saved picture is the same on every screen.
  async function picture(spec, format) {
    const { view, finalize } = await vegaEmbed(document.createElement("div"), spec);
    const address = await view.toImageURL(format, format === "png" ? 3 : 1);
    finalize();
    return address;
  }

  function save(figure, href, download) {
    element("a", { href, download }).click();
    if (origin !== "null" || location.protocol === "file:") return;
    // A sandbox, such as JupyterLab's viewer, drops the download without a word.
    figure.querySelector(".bc-blocked")?.remove();
    const textContent = "If this viewer blocks the download, save this page and open the saved file.";
    figure.append(element("p", { className: "bc-blocked", textContent }));
  }

  // A finger does not hover, and seldom hits a marker.
  function showNearest(view, holder, event) {
    const distance = (marker) => {
      const { x, y, width, height } = marker.getBoundingClientRect();
      return Math.hypot(x + width / 2 - event.clientX, y + height / 2 - event.clientY);
    };
    const markers = [...holder.querySelectorAll(".mark-symbol.role-mark > path")];
    const [nearest] = markers
      .filter((marker) => marker.__data__.tooltip && distance(marker) < 30)
      .sort((a, b) => distance(a) - distance(b));
    view.tooltip()(null, event, nearest?.__data__, nearest?.__data__.tooltip);
  }

  function bringToLife(figure) {
    const views = JSON.parse(figure.querySelector("script").textContent);
    const holder = figure.querySelector(".bc-chart");
    const description = holder.getAttribute("aria-label"); // Vega overwrites it
    let [shown] = views;
    let hidden = [];
    let drawn, embedded;
    let queue = Promise.resolve();

    async function draw() {
      const [width, dark] = [figure.clientWidth, isDark()];
      const wanted = [width, dark ? "dark" : "light", shown.name, ...hidden].join(" ");
      if (!width || drawn === wanted) return;
      drawn = wanted;
      embedded?.finalize();
      holder.style.minHeight = `${holder.offsetHeight}px`; // or the page jumps while it is empty
      const tooltip = { theme: dark ? "dark" : "light" };
      const options = { actions: false, renderer: "svg", defaultStyle: false, tooltip };
      embedded = await vegaEmbed(holder, fitted(without(shown.spec, hidden), width, dark), options);
      holder.style.minHeight = "";
      holder.setAttribute("role", "img");
      holder.setAttribute("aria-label", description);
      figure.dataset.drawn = wanted;
    }

    const redraw = () => (queue = queue.then(draw).catch(console.error));
    new ResizeObserver(() => requestAnimationFrame(redraw)).observe(figure);
    new MutationObserver(redraw).observe(document.documentElement, {
      attributeFilter: ["data-theme"],
    });
    systemDark.addEventListener("change", redraw);

    function show(view) {
      [shown, hidden] = [view, []];
      redraw();
    }
    figure.addEventListener("view", ({ detail }) => show(views.find(({ name }) => name === detail)));
    addEventListener("scroll", () => embedded?.view.tooltip()(null, null, null, null));
    holder.addEventListener("click", (event) => {
      const entry = event.target.closest(".role-legend-entry .role-scope > g");
      if (!entry) return embedded && showNearest(embedded.view, holder, event);
      const { value } = entry.querySelector("text").__data__.datum;
      hidden = hidden.includes(value) ? hidden.filter((each) => each !== value) : [...hidden, value];
      redraw();
    });

    function offer(textContent, onclick) {
      figure.querySelector(".bc-downloads").append(element("button", { textContent, onclick }));
    }
    if (views[1]?.name === `${views[0].name}-models`) {
      offer("Each model", ({ target }) => {
        show(views[shown === views[0] ? 1 : 0]);
        target.textContent = shown === views[0] ? "Each model" : "Each family";
      });
    }
    offer("Data", () => {
      const href = URL.createObjectURL(new Blob([shown.csv], { type: "text/csv" }));
      save(figure, href, `${shown.name}.csv`);
    });
    for (const format of ["svg", "png"]) {
      offer(format.toUpperCase(), async () =>
        save(figure, await picture(without(shown.spec, hidden), format), `${shown.name}.${format}`),
      );
    }
  }

  const start = () => document.querySelectorAll(".bc-figure").forEach(bringToLife);
  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", start);
  else start();
})();
