// The list of columns: how each was read, and the source that it belongs to. A blank source leaves a column out.

const COLUMNS_SHOWN = 150;
// An ID is no sensor, so only a whole file takes one along.
const SPLITS = {
  file: (column) => column.file,
  prefix: (column) => (column.id ? "" : (column.column.match(/^\p{L}+/u)?.[0] ?? column.file)),
  column: (column) => (column.id ? "" : column.name),
};
const KINDS = [["", "automatic"], ["features", "features"], ["votes", "votes"], ["distances", "distances"]];

// `chosen` holds all that the visitor has picked and typed. It outlives this list, which is built anew for other files.
// `roleOf(column)` names a column's other job, if it has one, such as "the label".
function columnList(columns, several, chosen, roleOf, changed) {
  const usable = (column) => !roleOf(column) && ["numbers", "text", "dates"].includes(column.kind);
  const key = (column) => `${column.file}\n${column.column}`;
  const sourceOf = (column) => chosen.typed.get(key(column)) ?? chosen.typed.get(column.column) ?? SPLITS[chosen.split](column);
  const [body, more, tags] = [make("tbody"), make("p.bl-more"), make("div.bl-tags")];
  const choices = [["file", several ? "One per file" : "All in one"], ["prefix", "By first word"], ["column", "One per column"]];
  const split = segments(choices, (how) => ((chosen.split = how), changed(), draw()));
  const forget = make("button.bl-quiet", { onclick: () => (chosen.typed.clear(), changed(), draw()) }, "Clear the names I typed");
  const find = make("input", { type: "text", name: "find", placeholder: "Find columns", ariaLabel: "Find columns", oninput: () => draw() });
  const target = make("input", { type: "text", name: "target", placeholder: "Source", ariaLabel: "Source for the columns found" });
  const found = () => columns.filter((column) => column.name.toLowerCase().includes(find.value.toLowerCase()));
  const move = make("button.bl-button", { onclick: () => (assign(found(), target.value), draw()) });

  // A name is kept under the column's alone too, as joining files differently renames their tables.
  function assign(some, source) {
    for (const column of some) {
      chosen.typed.set(key(column), source.trim());
      if (column.name === column.column) chosen.typed.set(column.column, source.trim());
    }
    changed();
    drawTags();
  }
  function row(column) {
    const edit = { type: "text", value: sourceOf(column), placeholder: "left out", ariaLabel: `Source of ${column.name}` };
    const use = usable(column)
      ? make("input", { ...edit, oninput: (event) => assign([column], event.target.value) })
      : make(roleOf(column) ? "b" : "span.bl-help", {}, roleOf(column) || "left out");
    const kind = make("span", {}, column.kind, make("div.bl-help", {}, column.note));
    return make("tr", {}, ...[column.name, kind, column.gaps ? column.gaps.toLocaleString("en") : "–", use].map((cell) => make("td", {}, cell)));
  }
  // The columns of each source, and under "" those left out.
  function sources() {
    const all = new Map();
    for (const column of columns.filter(usable)) {
      if (!all.has(sourceOf(column))) all.set(sourceOf(column), []);
      all.get(sourceOf(column)).push(column);
    }
    return all;
  }
  function drawTags() {
    forget.hidden = !chosen.typed.size;
    tags.replaceChildren(...[...sources()].filter(([source]) => source).slice(0, 70).map(([source, { length }]) => {
      const kind = select(KINDS, chosen.kinds.get(source) ?? "", (value) => (chosen.kinds.set(source, value), changed()));
      kind.ariaLabel = `What ${source} holds`;
      return make("span.bl-tag", {}, make("span", {}, make("b", {}, source), ` ${length} column${length > 1 ? "s" : ""} · Holds:`), kind);
    }));
  }
  function draw() {
    const matching = found();
    body.replaceChildren(...matching.slice(0, COLUMNS_SHOWN).map(row));
    more.textContent = matching.length > COLUMNS_SHOWN ? `The first ${COLUMNS_SHOWN} of ${matching.length} columns.` : "";
    move.textContent = `Move these ${matching.length}`;
    move.hidden = target.hidden = !find.value;
    split.show(chosen.split);
    drawTags();
  }
  // The keywords of `load`. Where each file stays one source, it is enough to say what is left out.
  function answer() {
    const all = sources();
    const names = (some = []) => some.map((column) => column.name);
    const named = [...all].filter(([source]) => source);
    const kinds = Object.fromEntries([...chosen.kinds].filter(([source, kind]) => kind && all.has(source)));
    if (named.every(([source, some]) => some.every((column) => column.file === source))) return { ignore: names(all.get("")), kinds };
    return { sources: Object.fromEntries(named.map(([source, some]) => [source, names(some)])), kinds };
  }

  const head = make("thead", {}, make("tr", {}, ...["Column", "Read as", "Gaps", "Source"].map((text) => make("th", {}, text))));
  const node = make("div.bl-columns", { hidden: !columns.length },
    make("div", {}, make("h3", {}, "Sources"), make("p.bl-help", {}, "Columns with the same source are judged together, as one sensor or view. Type a name to make a source, or clear it to leave a column out.")),
    make("div.bl-tools", {}, split.node, find, target, move, forget),
    make("div.bl-scroll", {}, make("table.bl-table", {}, head, body), more), tags);
  return { node, draw, answer };
}

function select(options, value, choose) {
  const node = make("select", { onchange: () => choose(node.value) });
  node.append(...options.map(([value, text]) => make("option", { value }, text)));
  return Object.assign(node, { value });
}
