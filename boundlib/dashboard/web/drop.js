// A drop zone. It refuses what is too large before a byte is sent, then sends one piece each time the kernel asks.

// The [path, file] of everything in a dropped file or folder.
async function filesIn(entry) {
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((done, fail) => entry.file(done, fail))]];
  const reader = entry.createReader();
  const found = [];
  for (let batch; (batch = await new Promise((done, fail) => reader.readEntries(done, fail))).length; ) {
    found.push((await Promise.all(batch.map(filesIn))).flat());
  }
  return found.flat();
}

function dropZone(model, title, hint, withFolders) {
  const { megabytes, repair, files: most, piece } = model.get("bounds");
  const refuse = (error) => model.send({ do: "refuse", error });
  const unreadable = () => refuse("The browser could not read that. If the file has just changed, choose it again.");
  let ticket, stream;
  function upload(files) {
    const size = files.reduce((sum, [, file]) => sum + file.size, 0) / 2 ** 20;
    if (!files.length) return;
    if (size > megabytes) return refuse(`That is ${Math.ceil(size)} MB, and the limit is ${megabytes} MB; ${repair}.`);
    if (files.length > most) return refuse(`That is ${files.length} files, and the limit is ${most}; ${repair}.`);
    const list = JSON.stringify(files.map(([path, file]) => [path, file.size]));
    [ticket, stream] = [String(Math.random()), new Blob([list, "\n", ...files.map(([, file]) => file)])];
    model.send({ do: "begin", ticket, size: stream.size });
  }
  model.on("msg:custom", ({ upload, from }) => {
    if (!ticket || upload !== ticket) return;
    const send = (bytes) => model.send({ do: "piece", ticket: upload }, undefined, [bytes]);
    stream.slice(from, from + piece).arrayBuffer().then(send, unreadable);
  });

  function chooser(text, properties) {
    const input = make("input", { type: "file", multiple: true, hidden: true, ...properties });
    input.onchange = () => {
      upload([...input.files].map((file) => [file.webkitRelativePath || file.name, file]));
      input.value = "";
    };
    return [make("button.bl-button", { type: "button", onclick: () => input.click() }, text), input];
  }
  const buttons = make("div.bl-choosers", {}, ...chooser("Choose files", { name: "files" }));
  if (withFolders) buttons.append(...chooser("Choose a folder", { name: "folder", webkitdirectory: true }));
  const words = make("div", {}, make("h3", {}, title), make("p.bl-help", {}, hint));
  const zone = make("div.bl-drop", {}, words, buttons);
  zone.ondragover = (event) => (event.preventDefault(), zone.classList.add("bl-over"));
  zone.ondragleave = () => zone.classList.remove("bl-over");
  zone.ondrop = (event) => {
    event.preventDefault();
    zone.classList.remove("bl-over");
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    const found = items.map((item) => {
      const entry = item.webkitGetAsEntry();
      return entry ? filesIn(entry) : [[item.getAsFile().name, item.getAsFile()]];
    });
    Promise.all(found).then((lists) => upload(lists.flat()), unreadable);
  };
  return zone;
}

const noteList = (notes) => (notes.length ? make("ul.bl-notes", {}, ...notes.map((note) => make("li", {}, note))) : "");

// What was uploaded, each with its button. While there is any, the page asks before it is closed or reloaded.
function uploadedList(model) {
  const node = make("div.bl-tags.bl-uploaded");
  const button = (names, text, ariaLabel) => make("button.bl-quiet", { ariaLabel, onclick: () => model.send({ do: "remove", names }) }, text);
  follow(model, "names", (names) => {
    node.toggleAttribute("data-unsaved", names.length > 0);
    node.replaceChildren(...names.map((name) => make("span.bl-tag", {}, make("span", {}, name), button([name], "Remove", `Remove ${name}`))));
    if (names.length > 1) node.append(button(names, "Remove all", "Remove all"));
  });
  return node;
}
