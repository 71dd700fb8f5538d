export default {
  render({ model, el }) {
    const hint = "Held-out predictions for every row: class names, or a column of scores for each class. " +
      "Rows are matched by a shared key column, or else in order.";
    const notes = make("div");
    follow(model, "notes", (lines) => notes.replaceChildren(noteList(lines)));
    const zone = dropZone(model, "Drop your classifier's predictions here", hint, false);
    place(el, make("div.bl.bl-upload.bl-predictions", {}, zone, statusLine(model).node, uploadedList(model), notes));
    model.send({ do: "hello" });
  },
};
