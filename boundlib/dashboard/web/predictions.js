export default {
  render({ model, el }) {
    const hint = "Held-out predictions for every row: class names, or a column of scores for each class. " +
      "Rows are matched by a shared key column, or else in order.";
    const [chips, notes] = [make("div.bl-tags"), make("div")];
    follow(model, "names", (names) => chips.replaceChildren(...names.map((name) => {
      const remove = { ariaLabel: `Remove ${name}`, onclick: () => model.send({ do: "remove", name }) };
      return make("span.bl-tag", {}, make("span", {}, name), make("button.bl-quiet", remove, "Remove"));
    })));
    follow(model, "notes", (lines) => notes.replaceChildren(noteList(lines)));
    const zone = dropZone(model, "Drop your classifier's predictions here", hint, false);
    el.append(make("div.bl.bl-upload.bl-predictions", {}, zone, statusLine(model).node, chips, notes));
    model.send({ do: "hello" });
  },
};
