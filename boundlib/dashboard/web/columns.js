// The list of columns: how each was read, and the source that it belongs to. A blank source leaves a column out.

const COLUMNS_SHOWN = 150;
const SPLITS = {
  file: (column) => column.file,
  prefix: (column) => column.column.match(/^\p{L}+/u)?.[0] ?? column.file,
  column: (column) => column.name,
};

// `roleOf(column)` names a column's other job, if it has one, such as "the label".
function columnList(columns, several, roleOf) {
  const usable = (column) => !roleOf(column) && ["numbers", "text", "dates"].includes(column.kind);
  let sources = columns.map(SPLITS.file);
  const kinds = new Map();
  const [body, more, tags] = [make("tbody"), make("p.bl-more"), make("div.bl-tags")];
  const choices = [["file", several ? "One per file" : "All in one"], ["prefix", "By first word"], ["column", "One per column"]];
  const split = segments(choices, (how) => ((sources = columns.map(SPLITS[how])), split.show(how), draw()));
  const find = make("input", { type: "text", name: "find", placeholder: "Find columns", ariaLabel: "Find columns", oninput: () => draw() });
  const target = make("input", { type: "text", name: "target", placeholder: "Source", ariaLabel: "Source for the columns found" });
  const found = () => [...columns.keys()].filter((at) => columns[at].name.toLowerCase().includes(find.value.toLowerCase()));
  const move = make("button.bl-button", { onclick: () => (assign(found(), target.value), draw()) });

  function assign(positions, source) {
    for (const at of positions) sources[at] = source.trim();
    split.show();
    drawTags();
  }
  function row(at) {
    const column = columns[at];
    const edit = { type: "text", value: sources[at], placeholder: "left out", ariaLabel: `Source of ${column.name}` };
    const use = usable(column)
      ? make("input", { ...edit, oninput: (event) => assign([at], event.target.value) })
      : make(roleOf(column) ? "b" : "span.bl-help", {}, roleOf(column) || "left out");
    const kind = make("span", {}, column.kind, make("div.bl-help", {}, column.note));
    return make("tr", {}, ...[column.name, kind, column.gaps ? column.gaps.toLocaleString("en") : "–", use].map((cell) => make("td", {}, cell)));
  }
  // Runs of [source, first position, last position], which stay short however many columns there are.
  function runs() {
    const all = [];
    columns.forEach((column, at) => {
      const last = all.at(-1);
      if (!usable(column) || !sources[at]) return;
      if (last?.[0] === sources[at] && last[2] === at - 1) last[2] = at;
      else all.push([sources[at], at, at]);
    });
    return all;
  }
  function drawTags() {
    const sizes = new Map();
    for (const [source, first, last] of runs()) sizes.set(source, (sizes.get(source) ?? 0) + last - first + 1);
    tags.replaceChildren(...[...sizes].slice(0, 70).map(([source, size]) => {
      const options = [["", "automatic"], ["features", "features"], ["votes", "votes"], ["distances", "distances"]];
      const kind = select(options, kinds.get(source) ?? "", (value) => kinds.set(source, value));
      kind.ariaLabel = `What ${source} holds`;
      return make("span.bl-tag", {}, make("span", {}, make("b", {}, source), ` ${size} column${size > 1 ? "s" : ""}`), kind);
    }));
  }
  function draw() {
    const matching = found();
    body.replaceChildren(...matching.slice(0, COLUMNS_SHOWN).map(row));
    more.textContent = matching.length > COLUMNS_SHOWN ? `The first ${COLUMNS_SHOWN} of ${matching.length} columns.` : "";
    move.textContent = `Move these ${matching.length}`;
    move.hidden = target.hidden = !find.value;
    drawTags();
  }
  function answer() {
    const untouched = columns.every((column, at) => !usable(column) || sources[at] === column.file);
    const named = new Set(runs().map(([source]) => source));
    return { runs: untouched ? null : runs(), kinds: [...kinds].filter(([source, kind]) => kind && named.has(source)) };
  }

  split.show("file");
  const head = make("thead", {}, make("tr", {}, ...["Column", "Read as", "Gaps", "Source"].map((text) => make("th", {}, text))));
  const node = make("div.bl-columns", { hidden: !columns.length },
    make("div", {}, make("h3", {}, "Sources"), make("p.bl-help", {}, "Columns with the same source are judged together, as one sensor or view. Type a name to make a source, or clear it to leave a column out.")),
    make("div.bl-tools", {}, split.node, find, target, move),
    make("div.bl-scroll", {}, make("table.bl-table", {}, head, body), more), tags);
  return { node, draw, answer };
}

function select(options, value, choose) {
  const node = make("select", { onchange: () => choose(node.value) });
  node.append(...options.map(([value, text]) => make("option", { value }, text)));
  return Object.assign(node, { value });
}
