// Your data: the drop zone, a preview of what was read, and the choice of label, group and sources.

const NAMES_OFFERED = 2000;
const ROLES = {
  label: ["Choose…"],
  group: ["None", "A patient, writer or site whose rows belong together."],
  key: ["Automatic", "The column that matches rows across files."],
  count: ["None", "The column that says how often each row occurred."],
};

const titleOf = (model, name) => model.get("words").titles[name] ?? name[0].toUpperCase() + name.slice(1);

function field(model, name, control, help = "") {
  control.name = name;
  return make("label.bl-pick", {}, make("b", {}, titleOf(model, name)), control, make("span.bl-help", {}, help));
}

function menu(model, name, value, choose, help) {
  return field(model, name, select([["", "automatic"], ...Object.entries(model.get("words").menus[name])], value ?? "", choose), help);
}

// How the files are read and joined. Each change reads them again.
function readingOptions(model) {
  const [fields, joining] = [make("div.bl-picks"), make("div.bl-picks.bl-joining")];
  const fold = make("details.bl-reading", {}, make("summary", {}, "Read it differently"), fields);
  const choose = (name) => (value) => model.send({ do: "read", reading: { [name]: value } });
  function show() {
    const reading = model.get("reading");
    fold.hidden = !model.get("names").length;
    joining.hidden = !(model.get("names").length > 1 || model.get("form").several || reading.join);
    const sheet = make("input", { type: "text", value: reading.sheet ?? "", placeholder: "the largest", onchange: () => choose("sheet")(sheet.value) });
    const menus = ["separator", "decimal", "header", "encoding"].map((name) => menu(model, name, reading[name], choose(name)));
    fields.replaceChildren(...menus, field(model, "sheet", sheet));
    joining.replaceChildren(menu(model, "join", reading.join, choose("join")));
  }
  for (const trait of ["reading", "names", "form"]) follow(model, trait, show);
  return [joining, fold];
}

function filePreview({ name, size, html, notes }, open) {
  const title = make("summary", {}, make("b", {}, name), make("span.bl-help", {}, size));
  return make("details.bl-file", { open }, title, make("div.bl-scroll", { innerHTML: html }), noteList(notes));
}

function choices(model, form, chosen) {
  const changed = () => model.send({ do: "change" });
  // A choice counts while its column is there, and comes back when the column does.
  const present = new Set(form.names);
  const picked = (role) => (chosen[role] === "" || present.has(chosen[role]) ? chosen[role] : (form[role] ?? ""));
  // What was said about the rows holds only for the table that it was said of.
  if (!chosen.columns.every((name) => present.has(name))) chosen.rows_are = "";
  chosen.columns = form.columns.map(({ column }) => column);
  const kept = () => [...chosen.keep].filter((name) => present.has(name));
  const roleOf = (column) => Object.keys(ROLES).filter((role) => picked(role) === column.column).map((role) => `the ${role}`)[0];
  const list = columnList(form.columns, form.files.length > 1, chosen, roleOf, changed);
  const ends = form.names.length > NAMES_OFFERED ? [...form.names.slice(0, NAMES_OFFERED), ...form.names.slice(-20)] : form.names;
  const options = (none, ...first) => [["", none], ...[...new Set([...first, ...ends])].filter(Boolean).map((name) => [name, name])];
  const pickers = Object.entries(ROLES).map(([role, [none, help]]) => {
    const likely = role === "label" ? form.candidates.slice(0, NAMES_OFFERED) : [];
    const choose = (name) => ((chosen[role] = name), changed(), list.draw());
    return field(model, role, select(options(none, picked(role), ...likely), picked(role), choose), help ?? form.why);
  });

  const tags = make("div.bl-tags");
  const showKept = () => tags.replaceChildren(...kept().map((name) => {
    const remove = { ariaLabel: `Do not keep ${name}`, onclick: () => (chosen.keep.delete(name), changed(), showKept()) };
    return make("span.bl-tag", {}, make("span", {}, name), make("button.bl-quiet", remove, "×"));
  }));
  const keep = select(options("Add a column…"), "", (name) => (chosen.keep.add(name), (keep.value = ""), changed(), showKept()));
  const keeping = make("div.bl-pick", {}, field(model, "keep", keep, "Columns to use although they look like IDs or leaks."), tags);
  const rows = menu(model, "rows_are", chosen.rows_are, (value) => ((chosen.rows_are = value), changed()), "Left automatic, you are asked if it matters.");
  const box = make("input", { type: "checkbox", name: "embed", checked: chosen.embed, onchange: () => ((chosen.embed = box.checked), changed()) });
  const embed = make("label.bl-embed", {}, box, make("span", {}, titleOf(model, "embed"),
    make("div.bl-help", {}, "For text and photographs. Slower, and the first use downloads a model.")));

  function analyse() {
    const roles = Object.fromEntries(Object.keys(ROLES).map((role) => [role, picked(role)]));
    model.send({ do: "analyse", choices: { ...roles, keep: kept(), ...list.answer() }, embed: chosen.embed, rows_are: chosen.rows_are });
  }
  list.draw();
  showKept();
  const start = make("div.bl-tools.bl-start", {}, make("button.bl-button.bl-primary", { onclick: analyse }, "Analyse"), embed);
  return [
    make("div.bl-card", {}, ...form.files.map((file, at) => filePreview(file, at < 2))),
    make("div.bl-card.bl-choices", {}, make("div.bl-picks", {}, ...pickers, keeping, rows), list.node, start),
  ];
}

export default () => {
  // One for each form, shared by its views, so that nothing picked or typed is lost when the form is built again.
  const chosen = { split: "file", typed: new Map(), kinds: new Map(), keep: new Set(), columns: [], rows_are: "", embed: false };

  function render({ model, el }) {
    const hint = `${model.get("words").formats}; or pictures in a folder or zip, with a folder for each class or a table of labels. ` +
      `Several files are several sources. Up to ${model.get("bounds").megabytes} MB.`;
    const intro = "Your files are held in memory for this page alone, and are gone when you close it.";
    const form = make("div.bl-form");
    const root = place(el, make("div.bl.bl-upload", {},
      make("div", {}, make("h2", {}, "How low can the error go on your data?"), make("p.bl-intro", {}, intro)),
      dropZone(model, "Drop your data here", hint, true), uploadedList(model), statusLine(model).node, ...readingOptions(model), form));
    const show = () => form.replaceChildren(...(model.get("form").files ? choices(model, model.get("form"), chosen) : []));
    follow(model, "form", show);
    follow(model, "names", (names) => root.classList.toggle("bl-empty", !names.length));
    // An answer to a question shows in the form, where it holds for the next analysis and can be taken back.
    model.on("change:answered", () => {
      const { groups, keep = [], ignore = [], rows_are } = model.get("answered");
      if (groups) chosen.group = groups;
      chosen.rows_are = rows_are ?? chosen.rows_are;
      for (const name of [keep].flat()) chosen.keep.add(name);
      for (const { file, column } of model.get("form").columns ?? []) {
        if ([ignore].flat().includes(column)) chosen.typed.set(`${file}\n${column}`, "");
      }
      show();
    });
    model.on("msg:custom", (message) => message.analysed && setTimeout(() => {
      el.closest(".bl-your-data")?.querySelector(".bl-result")?.scrollIntoView({ behavior: "smooth" });
    }, 300));
    model.send({ do: "hello" });
  }
  return { render };
};
