
// Draws the app's state.
const withProperties = (tag, properties, ...children) => Object.assign(make(tag, "", ...children), properties);
const row = (...children) => make("div", "row", ...children.filter(Boolean));
const plural = (count, word, words = `${word}s`) => `${number(count)} ${count === 1 ? word : words}`;
const short = (name) => name.replace(`${report.scratch}/dropped/`, "\0").replace(/^\0[^/]*\/?/, "") || "the dropped files";
// The last parts of a file's path. An id such as 12/01/2018.6 has no extension, and stays whole.
const tail = (name, parts) => short(name).split("/").slice(/\.[a-z]\w*\b[^/]*$/i.test(name) ? -parts : 0).join("/");
const digits = (text) => (Number.isFinite(+text) ? String(+(+text).toPrecision(4)) : text);

// Its `name` lets it keep the focus when the page is drawn again.
const button = (text, onclick, more = {}) => withProperties("button", { onclick, name: text, ...more }, text);
function tick(text, checked, change) {
  const box = withProperties("input", { type: "checkbox", name: text, checked, onchange: () => change(box.checked) });
  return make("label", "", box, ` ${text}`);
}
function field(properties, change) {
  const input = withProperties("input", { type: "text", name: properties.ariaLabel, ...properties });
  input.onchange = () => change(input.value.trim());
  return input;
}

const download = (name, text) => withProperties("a", { href: URL.createObjectURL(new Blob([text], { type: "text/csv" })), download: name }).click();

function showProgress(line, share) {
  const [, bar, step] = line.match(/^\[([= ]+)\] (.*)/) ?? [];
  share ??= bar && bar.trimEnd().length / bar.length;
  $("#busy").hidden = !running;
  $("#busy span").textContent = running ? `${running.text}${step ? `: ${step}` : ""}…` : "";
  share ? ($("#busy progress").value = share) : $("#busy progress").removeAttribute("value");
}

function errorOf(step, row) {
  const error = state.errors[step];
  if (!error || (step === "improve" && (error.row ?? undefined) !== row)) return "";
  const follow = (flag) => () => {
    if (step === "ask") return act("ask", [...state.asked, flag]);
    const [name, value] = flag.slice(2).split(/=(.*)/s, 2);
    setFlags({ [name]: [...(["drop", "exclude"].includes(name) ? valuesOf(name) : []), value] });
    if (step === "train") train();
  };
  const remedies = ["data", "train", "ask"].includes(step) ? [...new Set([...error.remedies, ...(error.message.match(/--labels none|--good all/g) ?? []).map((flag) => flag.replace(" ", "="))])].map((flag) => button(flag.replace("=", " "), follow(flag))) : [];
  return withProperties("div", { className: "error", role: "alert" }, error.message, ...(remedies.length ? [make("div", "row", "Try", ...remedies)] : []));
}
function notesOf(step) {
  const notes = (state.notes[step] ?? []).map((line) => make("li", line.startsWith("warning") ? "bad" : "", line.replaceAll(`${report.scratch}/dropped/`, "")));
  return notes.length ? make("ul", "", ...notes) : "";
}
function commandsOf(...steps) {
  const lines = steps.flatMap((step) => state.commands[step] ?? []);
  return lines.length ? withProperties("pre", { title: "The same from the shell" }, lines.map((line) => `$ ${line}`).join("\n")) : "";
}

// The pickers that are open, with the folder that each shows.
const browsing = {};

function picker(step, invitation, choose) {
  const folder = (browsing[step] ??= "");
  const show = (path) => () => {
    browsing[step] = path;
    delete seen.folders[path];
    draw();
  };
  const chosen = (paths) => {
    delete browsing[step];
    if (paths) choose(paths.map(asPath));
  };
  const fail = (error) => {
    state.errors[step === "labels" ? "data" : step] = { message: error.message, remedies: [] };
    draw();
  };
  if (!seen.folders[folder]) {
    seen.folders[folder] = { entries: [] };
    call("/files", { path: folder }).then((found) => draw("list", (seen.folders[folder] = found)), fail);
  }
  const { entries, more } = seen.folders[folder];
  const items = entries.filter(({ name }) => step === "data" || !name.endsWith(".vicinal")).map(({ name, is_folder }) => {
    const use = button(is_folder ? `${name}/` : name, () => chosen([folder + name]), { className: is_folder ? "folder" : "", title: `Use ${name}` });
    return make("div", "", use, ...(is_folder ? [button("›", show(`${folder}${name}/`), { ariaLabel: `Look inside ${name}`, title: "Look inside" })] : []));
  });
  const send = (files) => !running && files.length && upload(files).then(chosen, fail);
  const input = withProperties("input", { type: "file", multiple: true, hidden: true, onchange: () => send([...input.files].map((file) => [file, file.name])) });
  const zone = make("div", "picker",
    row(make("p", "", folder ? `In ${folder}` : invitation), make("span", "last"), folder && button("‹ Back", show(folder.replace(/[^/]*\/$/, ""))),
      step !== "labels" && button("Use all of this folder", () => chosen([folder.slice(0, -1) || "."])), button("Other files…", () => input.click()), input),
    make("div", "files", ...items, more ? make("p", "", `and ${number(more)} more`) : ""));
  zone.ondragover = () => zone.classList.add("over");
  zone.ondragleave = () => zone.classList.remove("over");
  zone.ondrop = async ({ dataTransfer }) => {
    zone.ondragleave();
    const each = [...dataTransfer.items].filter(({ kind }) => kind === "file").map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
    send((await Promise.all(each.map(([entry, file]) => (entry ? filesBelow(entry) : [[file, file.name]])))).flat());
  };
  return zone;
}

const change = (step, text) => button(text, () => draw("list", (seen.folders = {}), step in browsing ? delete browsing[step] : (browsing[step] = "")));
const named = (paths) => make("b", "", paths.length > 1 ? plural(paths.length, "file") : paths[0] === "." ? "This folder" : short(paths[0]));

// A sample's figure is kept, since a picture that is drawn again flickers.
function figureOf(found, sample, caption, isOutlined) {
  look = found.look;
  if (sample.drawn !== `${caption}${isOutlined}`) sample.figure = sharpCard(sample.view, caption, isOutlined ? faultMarks(sample) : {});
  sample.drawn = `${caption}${isOutlined}`;
  return sample.figure;
}
const cardsOf = (found, cards) => make("div", `cards ${found.look.picture ? "pictures" : found.samples[0].view.curve ? "curves" : ""}`, ...cards);

// With a button and a key for each class, of which `given` is the sample's.
function labelCard(found, sample, { caption, verdict = "", isOutlined, classes, given, likely, choose }) {
  const few = classes.length > 6 ? classes.filter((name) => name === (given ?? likely)) : classes;
  const buttons = few.map((name) => button(name, () => choose(name), { name: `${sample.row}: ${name}`, ariaPressed: name === given, tabIndex: -1 }));
  const others = withProperties("select", { ariaLabel: "Another class", onchange: () => choose(others.value) }, new Option("Other…", ""), ...classes.map((name) => new Option(name, name)));
  const card = make("div", "answer", figureOf(found, sample, caption, isOutlined), verdict, row(...buttons, few.length < classes.length && others), errorOf("improve", sample.row));
  card.onkeydown = ({ key, target }) => {
    const name = key === "Enter" ? likely : classes[key - 1];
    const next = key === "ArrowLeft" ? card.previousSibling : key === "ArrowRight" || classes.includes(name) ? card.nextSibling : null;
    if (target !== card) return;
    next?.focus();
    if (classes.includes(name)) choose(name);
  };
  return Object.assign(card, { tabIndex: 0, name: `sample ${sample.row}`, ariaLabel: caption, role: "group" });
}
const newClass = () => field({ placeholder: "Add a class", ariaLabel: "Add a class" }, (name) => name && draw("class", state.classes.push(name), save()));
const keysOf = (classes) => make("p", "", "Or go to a sample with Tab, and press ", ...classes.slice(0, 9).flatMap((name, k) => [make("kbd", "", k + 1), `${name}\u2003`]));

function tableOf({ columns }) {
  const roles = { feature: "Use", category: "Use", label: "Learn this", group: "Groups", name: "Names", skipped: "Ignore" };
  const targets = columns.filter(({ role }) => role === "label").map(({ name }) => name);
  const head = columns.map(({ name, role, reason }) => {
    const now = roles[role] ?? "Ignore";
    const isMine = ["drop", "groups", "target"].some((flag) => valuesOf(flag).join().split(",").includes(name) || valuesOf(flag).includes(name));
    const choices = new Set([now, ...(isMine ? ["Use"] : []), "Learn this", ...(targets.length && role !== "label" && method() === "regress" ? ["Learn this too"] : []), "Groups", "Ignore"]);
    const select = withProperties("select", { name, ariaLabel: `The role of ${name}`, title: reason && `A column ${reason}` }, ...[...choices].map((text) => new Option(text)));
    select.onchange = () => {
      const list = (flag, word, keeps) => [...valuesOf(flag).filter((own) => own !== name && (keeps || select.value !== word)), ...(select.value === word ? [name] : [])];
      const others = targets.filter((own) => own !== name).join();
      const target = select.value === "Learn this too" ? [`${others},${name}`] : role === "label" && others ? [others] : list("target", "Learn this");
      setFlags({ ...(valuesOf("labels")[0] === "none" && target.length && { labels: [] }), target, groups: list("groups", "Groups"), drop: list("drop", "Ignore", true) });
    };
    return make("th", role, make("span", "", name), select);
  });
  const cell = ({ role, cells }, i) => make("td", role === "label" ? role : roles[role] === "Use" ? "" : "unused", cells[i].slice(0, 40));
  return make("div", "scroll", make("table", "", make("tr", "", ...head), ...columns[0].cells.map((_, i) => make("tr", "", ...columns.map((column) => cell(column, i))))));
}

function regionOf({ view, width, height }) {
  const [text] = valuesOf("region");
  const box = make("div", "");
  const area = make("div", "region", withProperties("img", { src: view.picture, alt: "A good sample" }), box);
  const show = ([left, top, right, bottom]) => {
    box.style.inset = [top / height, 1 - right / width, 1 - bottom / height, left / width].map((share) => `${100 * share}%`).join(" ");
  };
  const at = ({ clientX, clientY }) => {
    const { x, y, width: across, height: down } = area.getBoundingClientRect();
    return [[(clientX - x) / across, width], [(clientY - y) / down, height]].map(([share, side]) => Math.round(side * Math.min(Math.max(share, 0), 1)));
  };
  const set = (value) => {
    setFlags({ region: value ? [value] : [] });
    if (state.trained) train();
  };
  area.onpointerdown = (down) => {
    const from = at(down);
    const corners = (event) => [Math.min, Math.max].flatMap((end) => at(event).map((place, k) => end(place, from[k])));
    area.setPointerCapture(down.pointerId);
    area.onpointermove = (event) => show(corners(event));
    area.onpointerup = (event) => set(at(event).some((place, k) => place === from[k]) ? "" : corners(event).join());
  };
  show(text?.split(",") ?? [0, 0, width, height]);
  return withProperties("details", { open: Boolean(text) }, make("summary", "", "Inspect only a region"),
    row(area, make("label", "", "Drag a box over the picture, or click for all of it.", make("br"), field({ value: text ?? "", placeholder: "left,top,right,bottom", ariaLabel: "Region" }, set))));
}

function samplesOf(found) {
  if (state.suggested) {
    const choose = (sample) => (name) => draw("class", (firstLabels()[sample.name] = name), save());
    const card = (sample) => labelCard(found, sample, { caption: short(sample.name), classes: state.classes, given: firstLabels()[sample.name], choose: choose(sample) });
    return [row(make("p", "", "These samples will teach the most. Name your classes, label the samples, and train."), newClass(), button("Save the labels", () => download("labels.csv", firstLabelsCsv()))), state.classes.length ? keysOf(state.classes) : "", cardsOf(found, found.samples.map(card))];
  }
  const captionOf = ({ name, label }) => [label, tail(name, 1)].filter(Boolean).join(" · ");
  const tiles = found.samples.filter((_, k) => found.look.picture || k % 2 === 0 || found.samples.length < 7).map((sample) => figureOf(found, sample, captionOf(sample)));
  return [found.columns.length ? tableOf(found) : "", found.samples[0].view.cells ? "" : make("div", `cards ${found.look.picture ? "small" : "curves"}`, ...tiles)];
}

function dataStep() {
  const invitation = "Pick a folder or a file of samples, or drop one here.";
  if (!state.data) return state.model && !("data" in browsing) ? [row(make("p", "", "The model has learned already."), change("data", "Train another"))] : [picker("data", invitation, chooseData), errorOf("data")];
  const found = seen.data;
  const classes = Object.keys(found?.classes ?? {});
  const tasks = [["lclrd", "Which one is it?", "Learn classes"], ["regress", "How much is in it?", "Learn a number"], ["inspect", "Is it sound?", "Learn what is good"]];
  const taskButton = ([name, question, text]) => withProperties("button", { name, ariaPressed: method() === name, onclick: () => method() === name || setFlags({ method: [name] }) }, make("b", "", question), text);
  const labels = valuesOf("labels").find((path) => path !== "none");
  const startsName = "^([^-_. ]+)";
  return [
    row(named(state.data), found && make("p", "", plural(found.count, "sample") + (classes.length > 1 ? ` in ${classes.length} classes: ${classes.slice(0, 8).join(", ")}${classes.length > 8 ? ", …" : ""}` : "")), make("span", "last"),
      labels ? button(`Without ${short(labels)}`, () => setFlags({ labels: [], target: [] })) : change("labels", "Labels from another file"),
      !labels && found?.has_labels && button("These are not labels", () => setFlags({ labels: ["none"], target: [] })), change("data", "Other data")),
    "data" in browsing ? picker("data", invitation, chooseData) : "",
    "labels" in browsing ? picker("labels", "Pick the table that has the samples' labels or values.", ([path]) => setFlags({ labels: [path] })) : "",
    found && !method() ? make("p", "", "These samples have no labels that are plain to see. What do you want to know of new ones?") : "",
    make("div", "tasks", ...tasks.map(taskButton)),
    errorOf("data"),
    seen.table?.columns.length ? tableOf(seen.table) : "",
    state.errors.data && state.flags.length ? row(button("Undo my choices", () => act("read", { flags: [] }))) : "",
    ...(found ? samplesOf(found) : []),
    found && method() === "lclrd" && !found.has_labels && !state.suggested ? row(make("p", "", "These samples have no labels."), button("Label a few", () => act("suggest"))) : "",
    valuesOf("label-pattern").length || (found && !found.has_labels && !state.suggested && /^[^-_. ]+[-_ ].*\.\w+$/.test(found.samples[0].name.split("/").at(-1)))
      ? tick("Each file's name begins with its class", valuesOf("label-pattern").length > 0, (on) => setFlags({ "label-pattern": on ? [startsName] : [] })) : "",
    found?.look.picture ? tick("These are photographs: describe them by a pretrained network, which is a download of 88 MB", valuesOf("encoder").length > 0, (on) => setFlags({ encoder: on ? ["dinov2-small"] : [] })) : "",
    !state.suggested && (found?.channels || valuesOf("window").length) ? make("label", "", "Cut each recording into windows of ", field({ type: "number", min: 16, value: valuesOf("window")[0] ?? "", ariaLabel: "Window" }, (text) => setFlags({ window: text ? [text] : [] })), " points") : "",
    found?.samples[0].width && method() === "inspect" ? regionOf(found.samples[0]) : "",
    notesOf("data"),
    commandsOf("data"),
  ];
}

function trainStep() {
  const source = state.page ? address("/report", { path: state.page }) : "";
  $("#validation").hidden = !source;
  if (source && $("iframe").getAttribute("src") !== source) $("iframe").src = source;
  if (!(seen.data && method()) && !state.model && !state.errors.train) return null;
  return [
    row(seen.data && button(state.trained ? "Train again" : "Train", train, { className: state.trained ? "" : "main", name: "train" }),
      state.model && make("p", "", "The model is ", make("b", "", short(state.model)), ". Anyone with Vicinal can open that file."), make("span", "last"),
      state.page && state.isStale && button("Update the validation", () => act("validate")),
      state.trained && !state.suggested && button("Look for wrong labels", () => act("suspects")),
      source && withProperties("a", { href: source, target: "_blank" }, "Open to print")),
    errorOf("train"), notesOf("train"), errorOf("suspects"), notesOf("suspects"), errorOf("validation"), commandsOf("train", "validation", "suspects"),
  ];
}

function askStep() {
  if (!state.model) return null;
  const rejects = (on) => act("ask", state.asked, (state.rejects = on));
  return [
    picker("ask", "Pick new samples, or drop them here.", (paths) => act("ask", paths)),
    state.csv ? row(named(state.asked.filter((word) => !isFlag(word))), make("p", "", countsOf(parseCsv(state.csv))), make("span", "last"), state.about.method === "lclrd" && tick("Say unknown for strangers", state.rejects, rejects), button("Save as CSV", () => download("answers.csv", state.csv))) : "",
    errorOf("ask"), state.csv ? notesOf("ask") : "", commandsOf("ask"),
  ];
}

function countsOf({ header, lines }) {
  const counts = new Map();
  for (const line of lines) {
    const word = line[1] === "" ? "unread" : task() !== "regress" ? line[1] : line[header.indexOf("outside")] === "yes" ? "outside the calibration" : "within the calibration";
    counts.set(word, (counts.get(word) ?? 0) + 1);
  }
  return `${plural(lines.length, "answer")}: ${[...counts].sort((one, other) => other[1] - one[1]).slice(0, 8).map(([word, count]) => `${number(count)} × ${word}`).join(", ")}`;
}

function verdictOf(header, line) {
  if (task() !== "regress") {
    const figure = task() === "inspect" ? `score ${(+line[2]).toFixed(2)}` : line[2] && `${Math.round(100 * line[2])} % sure`;
    return make("b", line[1] === "faulty" || !line[2] ? "bad" : "", `${line[1]} `, make("small", "", figure));
  }
  const each = state.about.targets.map(({ name }, t) => make("b", "", `${name} ${digits(line[3 * t + 1])} `, make("small", "", `${digits(line[3 * t + 2])} to ${digits(line[3 * t + 3])}`)));
  return make("div", "", ...each, line[header.indexOf("outside")] === "yes" ? make("span", "bad", "outside the calibration") : "");
}

function improveStep() {
  if (!state.model || !state.csv || !seen.asked) return null;
  if (state.question && seen.data && state.question !== question()) return [make("p", "", "You have changed what is to be learned. Train again to see the answers.")];
  const { header, lines } = parseCsv(state.csv);
  const classes = task() === "regress" ? [] : [...new Set([...state.about.classes, ...(task() === "classify" ? state.classes : [])])];
  const cards = seen.asked.samples.map((sample) => {
    const line = lines[sample.row - 1];
    const given = labelOf(sample);
    const caption = tail(line[0], 2).replace(/^\d+$/, +line[0] === sample.row ? "row $&" : "id $&");
    const card = labelCard(seen.asked, sample, { caption, verdict: verdictOf(header, line), isOutlined: task() === "inspect" && line[1] === "faulty", classes, given, likely: line[1], choose: (name) => label(sample, name) });
    if (state.about.targets?.length === 1) card.querySelector(".row").append(field({ value: given ?? "", placeholder: "Its true value", ariaLabel: `The true value of ${caption}`, inputMode: "decimal" }, (text) => label(sample, text)));
    return card;
  });
  const rates = [0.005, 0.01, 0.02, 0.05, 0.1, 0.2];
  const rate = state.labels[subjectOf(["calibrate", ""])] ?? state.about.options.false_alarms ?? 0.05;
  const slider = () => field({ type: "range", max: rates.length - 1, value: rates.findIndex((own) => own >= rate - 1e-6), ariaLabel: "False alarms" }, (k) => act("learn", ["calibrate", `--false-alarms=${rates[k]}`], null, rates[k]));
  const advice = { classify: "The least sure come first. Click a sample's true class, and the model learns it at once.", inspect: "The worst, with the lowest scores, come first. Click good or faulty, and the model learns it at once.", regress: "Each has the interval that holds nine true values in ten." };
  return [
    row(make("p", "", advice[task()]), make("span", "last"), task() === "classify" && newClass(), task() === "inspect" && make("label", "", slider(), ` ${+(100 * rate).toFixed(1)} % false alarms asked for`), state.isStale && task() !== "regress" && button("Sort again", () => act("ask", state.asked))),
    classes.length ? keysOf(classes) : "", errorOf("improve"), cardsOf(seen.asked, cards),
    state.order.length > state.shown ? row(button(`Show more of the ${number(state.order.length)}`, () => act("more"))) : "",
    notesOf("improve"), commandsOf("improve"),
  ];
}

function draw(after) {
  const focus = [document.activeElement.closest("section")?.id, document.activeElement.name];
  for (const [id, step] of Object.entries({ data: dataStep, train: trainStep, ask: askStep, improve: improveStep })) {
    const parts = step();
    $(`#${id}`).classList.toggle("waiting", !parts);
    $(`#${id} > div`).replaceChildren(...(parts ?? []).filter(Boolean));
  }
  showProgress("");
  if (focus[0] && focus[1]) [...$(`#${focus[0]}`).querySelectorAll("*")].find(({ name }) => name === focus[1])?.focus({ preventScroll: true });
  const next = { train: "#train", open: "#ask", ask: "#ask" }[after];
  if (next && !(after === "train" && state.asked)) $(next).scrollIntoView();
}

// A file that is dropped beside a picker would replace the page.
document.ondragover = document.ondrop = (event) => event.preventDefault();
$("#busy button").onclick = cancel;
$("#summary").textContent = report.folder;
call("/state").then((kept) => {
  state = kept ?? state;
  if (kept) state.queue.unshift({ name: "redraw", args: [], key: crypto.randomUUID() });
  else if (report.model) state.queue.push({ name: "open", args: [asPath(report.model)], key: crypto.randomUUID() });
  if (!state.queue.length) draw();
  work();
});
