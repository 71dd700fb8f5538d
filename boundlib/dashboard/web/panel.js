// A panel: scenarios and controls, the answer, then figures, tables and folded details.

function setHtml(node, html) {
  if (node.shownHtml !== html) node.innerHTML = node.shownHtml = html;
}

// One figure, table or text of a view, under its heading and with its export buttons.
function buildBlock(part, { heading, figure, table, widget }, model, newPlot, ask) {
  const name = heading.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-").replace(/^-|-$/g, "") || "boundlib";
  const button = (text, onclick) => make("button.bl-quiet", { onclick, title: `Save as ${text}` }, text);
  const body = figure ? newPlot() : { node: widget ? embedded(model, widget) : make("div.bl-text") };
  const exports = make("span.bl-exports");
  if (figure) exports.append(button("SVG", () => body.save(name, "svg")), button("PNG", () => body.save(name, "png")));
  if (table) exports.append(button("CSV", () => ask({ do: "export", part, heading, name: `${name}.csv` })));
  const node = part === "details"
    ? make("details.bl-fold", {}, make("summary", {}, heading), exports, body.node)
    : make("section.bl-card", {}, make("header", {}, make("h3", {}, heading), exports), body.node);
  function show(block) {
    node.classList.toggle("bl-wide", Boolean(block.wide));
    if (figure) body.show(block.figure, block.height);
    else if (!widget) setHtml(body.node, block.html);
  }
  return { node, show, finish: () => body.draw?.(), remove: () => (body.remove?.(), node.remove()) };
}

// Keeps a container's blocks from one view to the next, so that plots are updated and open folds stay open.
function blockList(part, model, newPlot, ask) {
  const node = make(`div.bl-${part}`);
  let kept = new Map();
  function show(blocks) {
    const keys = blocks.map((block) => `${"figure" in block} ${block.table} ${block.widget} ${block.heading}`);
    if (keys.join() !== [...kept.keys()].join()) {
      for (const [key, block] of kept) if (!keys.includes(key)) block.remove();
      kept = new Map(keys.map((key, at) => [key, kept.get(key) ?? buildBlock(part, blocks[at], model, newPlot, ask)]));
      node.replaceChildren(...[...kept.values()].map((block) => block.node));
    }
    keys.forEach((key, at) => kept.get(key).show(blocks[at]));
  }
  return { node, show, finish: () => kept.forEach((block) => block.finish()) };
}

// A fold whose text can be copied. Browsers offer the clipboard only on localhost and https.
function copyFold(heading) {
  const text = make("pre");
  const copy = make("button.bl-quiet", { onclick: () => navigator.clipboard.writeText(text.textContent) }, "Copy");
  const exports = make("span.bl-exports", { hidden: !navigator.clipboard }, copy);
  return { text, node: make("details.bl-fold", {}, make("summary", {}, heading), exports, text) };
}

async function render({ model, el }) {
  const { question, intro, name, units, config } = model.get("heading");
  const [scenarios, side, answer, notes] = ["div.bl-scenarios", "aside.bl-side", "div.bl-answer", "div"].map((tag) => make(tag));
  const unit = segments(UNITS, (detail) => dispatchEvent(new CustomEvent("boundlib-unit", { detail })));
  const setUnit = ({ detail }) => model.send({ do: "unit", unit: detail }); // one switch serves every panel of a page
  addEventListener("boundlib-unit", setUnit);
  const [code, link] = [copyFold("Show as Python"), copyFold("Link to this view")];
  const status = statusLine(model, () => change({}));
  const main = make("div.bl-main", {}, answer, make("div.bl-float", {}, status.node));
  const title = make("div", {}, question && make("h2", {}, question), intro && make("p", {}, intro));
  const head = make("div.bl-head", { hidden: !(question || intro || units) }, title, make("div.bl-own-unit", { hidden: !units }, unit.node));
  const root = make("div.bl.bl-panel", {}, head, scenarios, make("div.bl-body", {}, side, main));
  root.dataset.name = name;
  answer.ariaLive = "polite";
  code.node.hidden = link.node.hidden = true;
  place(el, root);

  let form, unsent, settings = {}, turn = 0;
  function change(changed) {
    settings = { ...settings, ...changed };
    form.show(settings);
    send(changed);
  }
  // At most one request is sent in each frame, however fast a slider moves.
  function send(changed) {
    root.ariaBusy = true;
    status.expect(true);
    if (unsent) return Object.assign(unsent, changed);
    turn = Math.max(turn, model.get("drawn").turn ?? 0) + 1;
    model.send({ do: "set", settings: changed, turn });
    unsent = {};
    requestAnimationFrame(() => {
      const later = unsent;
      unsent = undefined;
      if (Object.keys(later).length) send(later);
    });
  }
  const current = () => model.get("drawn").turn >= turn && !Object.keys(unsent ?? {}).length;
  const showLink = () => (link.text.textContent = location.href);
  addEventListener("boundlib-address", showLink);
  showLink();
  follow(model, "form", (description) => {
    const wasOpen = side.querySelector("details")?.open;
    form = buildForm(description, change, model);
    side.replaceChildren(...form.nodes);
    side.querySelector("details")?.toggleAttribute("open", Boolean(wasOpen));
    scenarios.replaceChildren(...form.chips);
    form.show(settings);
  });
  follow(model, "status", ({ error, cancelled, waiting }) => {
    main.classList.toggle("bl-outdated", Boolean(error || cancelled || waiting));
    if (error || cancelled) root.ariaBusy = false;
  });

  open(model);
  const watcher = new ResizeObserver(() => {
    const visible = root.clientWidth > 0;
    if (root.isConnected && visible !== root.wasVisible) model.send({ do: "visible", visible: (root.wasVisible = visible) });
  });
  watcher.observe(root);
  // The answer's box grows but never shrinks at one width, so the figures under it hold still while a slider moves.
  new ResizeObserver(() => requestAnimationFrame(() => {
    if (answer.keptWidth !== answer.offsetWidth) answer.style.minHeight = "";
    answer.keptWidth = answer.offsetWidth;
    answer.style.minHeight = `${answer.offsetHeight}px`;
  })).observe(answer);

  const Plotly = await loadPlotly(model);
  const ask = fileAsker(model);
  const newPlot = () => plot(Plotly, config);
  const lists = Object.fromEntries(["figures", "tables", "details"].map((part) => [part, blockList(part, model, newPlot, ask)]));
  main.append(lists.figures.node, notes, lists.tables.node, make("div.bl-folds", {}, lists.details.node, code.node, link.node));
  let resting;
  function draw() {
    const drawn = model.get("drawn");
    // Until other data is drawn, no word about the old data stands.
    root.classList.toggle("bl-undrawn", !drawn.view);
    if (!drawn.view) {
      answer.style.minHeight = "";
      root.ariaBusy = true;
      return setHtml(answer, "");
    }
    const { view } = drawn;
    if (current()) form.show((settings = drawn.settings));
    status.expect(false);
    unit.show(drawn.unit);
    setHtml(answer, view.answer);
    setHtml(notes, view.notes);
    code.text.textContent = view.code;
    code.node.hidden = !view.code;
    link.node.hidden = !(name && document.body.dataset.voila);
    for (const [part, list] of Object.entries(lists)) list.show(view[part]);
    status.expect(!current());
    root.dispatchEvent(new CustomEvent("boundlib-drawn", { bubbles: true, detail: { current: current() } }));
    clearTimeout(resting);
    resting = setTimeout(finish, 200);
  }
  // Once the controls rest, the figures out of sight catch up.
  function finish() {
    if (!current()) return;
    for (const list of Object.values(lists)) list.finish();
    root.ariaBusy = false;
  }
  // Drawings that arrive while the browser is busy replace each other.
  let queued;
  follow(model, "drawn", () => (queued ??= setTimeout(() => ((queued = undefined), draw()))));
  return () => {
    watcher.disconnect();
    removeEventListener("boundlib-unit", setUnit);
    removeEventListener("boundlib-address", showLink);
    for (const list of Object.values(lists)) list.show([]);
  };
}

export default { render };
