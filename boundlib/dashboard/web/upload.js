// Your data: the drop zone, a preview of what was read, and the choice of label, group and sources.

const NAMES_OFFERED = 2000;
const READING = {
  separator: ["Separator", [[",", "comma"], [";", "semicolon"], ["\t", "tab"], ["|", "bar"], [" ", "spaces"]]],
  decimal: ["Decimal mark", [[".", "point"], [",", "comma"]]],
  header: ["Header", [["yes", "there is one"], ["no", "there is none"]]],
  encoding: ["Encoding", [["utf-8", "UTF-8"], ["utf-16", "UTF-16"], ["cp1252", "Western"], ["cp1250", "Central European"],
    ["cp1251", "Cyrillic"], ["cp866", "Cyrillic (DOS)"], ["koi8-r", "Cyrillic (KOI8)"], ["cp1253", "Greek"], ["cp1254", "Turkish"],
    ["cp1255", "Hebrew"], ["cp1256", "Arabic"], ["cp1257", "Baltic"], ["cp932", "Japanese"], ["gb18030", "Chinese"], ["cp949", "Korean"]]],
};
const JOINS = [["", "Automatic"], ["row", "The same rows, in order"], ["stack", "Parts of one table"], ["class", "Other objects, same classes"]];

function field(title, name, control, help = "") {
  control.name = name;
  return make("label.bl-pick", {}, make("b", {}, title), control, make("span.bl-help", {}, help));
}

// The options for a file that was misread or refused. Each change reads the last upload again.
function readingFold(model) {
  const fields = make("div.bl-picks");
  const node = make("details.bl-reading", {}, make("summary", {}, "Read it differently"), fields);
  follow(model, "reading", (reading) => {
    node.hidden = !reading;
    const choose = (name) => (value) => model.send({ do: "read", reading: { ...reading, [name]: value } });
    const sheet = make("input", { type: "text", value: reading?.sheet ?? "", placeholder: "the largest", onchange: () => choose("sheet")(sheet.value) });
    fields.replaceChildren(...Object.entries(READING).map(([name, [title, options]]) =>
      field(title, name, select([["", "automatic"], ...options], reading?.[name] ?? "", choose(name)))), field("Sheet", "sheet", sheet));
  });
  return node;
}

function filePreview({ name, size, html, notes }, open) {
  const title = make("summary", {}, make("b", {}, name), make("span.bl-help", {}, size));
  return make("details.bl-file", { open }, title, make("div.bl-scroll", { innerHTML: html }), noteList(notes));
}

function choices(model, form) {
  const chosen = { label: form.label, group: "", key: form.key, keep: "" };
  const roleOf = (column) => Object.entries(chosen).filter(([role, name]) => role !== "keep" && name === column.column).map(([role]) => `the ${role}`)[0];
  const list = columnList(form.columns, form.files.length > 1, roleOf);
  const ends = form.names.length > NAMES_OFFERED ? [...form.names.slice(0, NAMES_OFFERED), ...form.names.slice(-20)] : form.names;
  function picker(role, title, none, help, first = []) {
    const names = [...new Set([chosen[role], ...first.slice(0, NAMES_OFFERED), ...ends])].filter(Boolean);
    const options = [["", none], ...names.map((name) => [name, name])];
    return field(title, role, select(options, chosen[role], (name) => ((chosen[role] = name), list.draw())), help);
  }
  const picks = make("div.bl-picks", {},
    picker("label", "Label", "Choose…", form.why, form.candidates),
    picker("group", "Group", "None", "Optional: a patient, writer or site whose rows belong together."),
    picker("key", "Key", "Automatic", "Optional: the column that matches rows across files."),
    picker("keep", "Keep", "None", "Optional: a column to use although it looks like an ID."));
  if (form.several) picks.append(field("The files hold", "join", select(JOINS, form.join, (join) => model.send({ do: "join", join }))));
  const onclick = () => model.send({ do: "analyse", ...chosen, ...list.answer() });
  list.draw();
  return [
    make("div.bl-card", {}, ...form.files.map((file, at) => filePreview(file, at < 2))),
    make("div.bl-card.bl-choices", {}, picks, list.node, make("div", {}, make("button.bl-button.bl-primary", { onclick }, "Analyse"))),
  ];
}

export default {
  render({ model, el }) {
    const hint = "CSV, TSV, Excel, Parquet or NumPy; or pictures in a folder or zip, with a folder for each class or a table of labels. " +
      `Several files are several sources. Up to ${model.get("bounds").megabytes} MB.`;
    const intro = "Your files are held in memory for this page alone, and are gone when you close it.";
    const [form, status] = [make("div.bl-form"), statusLine(model).node];
    const root = make("div.bl.bl-upload", {},
      make("div", {}, make("h2", {}, "How low can the error go on your data?"), make("p.bl-intro", {}, intro)),
      dropZone(model, "Drop your data here", hint, true), status, readingFold(model), form);
    follow(model, "form", (described) => form.replaceChildren(...(described.files ? choices(model, described) : [])));
    model.on("msg:custom", (message) => message.analysed && setTimeout(() => {
      el.closest(".bl-your-data")?.querySelector(".bl-result")?.scrollIntoView({ behavior: "smooth" });
    }, 300));
    el.append(root);
    model.send({ do: "hello" });
  },
};
