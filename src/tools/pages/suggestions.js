const { samples, earlier, table } = report;
const keys = [..."1234567890abcdefghijklmnopqrstuvwxyz"];
// The browser keeps the work, so that a reload does not lose it. Chromium's storage for a local file
// may seem empty just after one, so the tab's history has the work too.
const storeKey = `vicinal ${location.pathname} ${JSON.stringify(samples.map(({ name }) => name))}`;
const work = { classes: report.classes, labels: samples.map(() => ""), isSaved: true };
try {
  Object.assign(work, history.state?.[storeKey] ?? JSON.parse(localStorage.getItem(storeKey)));
} catch {
  // It may be forbidden.
}
let chosen = Math.max(work.labels.indexOf(""), 0);

const cards = samples.map(({ name, view }, i) => {
  const card = sharpCard(view, /^\d+$/.test(name) ? `sample ${name}` : name);
  card.append(make("b", ""));
  card.onclick = () => choose(i);
  return card;
});
const buttons = Object.assign(make("div", "strip"), { id: "classes" });
const field = Object.assign(make("input", ""), { type: "text", id: "new", placeholder: "A new class, and Enter" });
const progress = Object.assign(make("span", ""), { id: "progress" });
const clear = Object.assign(make("button", "", "No label"), { onclick: () => label("") });
const saver = Object.assign(make("button", "", `Save ${table}`), { id: "save", onclick: save });

function show() {
  cards.forEach((card, i) => {
    card.classList.toggle("chosen", i === chosen);
    card.lastChild.textContent = work.labels[i];
  });
  const button = (name, k) => Object.assign(make("button", "", ...(keys[k] ? [make("kbd", "", keys[k])] : []), name), { onclick: () => label(name) });
  buttons.replaceChildren(...work.classes.map(button));
  progress.textContent = `${work.labels.filter(Boolean).length} of ${samples.length} labelled${work.isSaved ? "" : ", not saved yet"}`;
}

function keep() {
  try {
    history.replaceState({ [storeKey]: work }, "");
    localStorage.setItem(storeKey, JSON.stringify(work));
  } catch {
    onbeforeunload = work.isSaved ? null : (event) => event.preventDefault();
  }
}

function choose(i) {
  chosen = Math.min(Math.max(i, 0), samples.length - 1);
  show();
  cards[chosen]?.scrollIntoView({ block: "nearest" });
}

function label(name) {
  work.labels[chosen] = name;
  work.isSaved = false;
  keep();
  choose(name ? chosen + 1 : chosen);
}

// As the command writes them: an apostrophe keeps a spreadsheet from running text as a formula.
// Quotes keep a class such as NA from being read as no label.
function cell(text) {
  const isFormula = /^'*([\t\r]|\s*[=+\-@])/.test(text) && !/^-[\d.]+(e[-+]?\d+)?$/i.test(text);
  return text && `"${isFormula ? "'" : ""}${text.replaceAll('"', '""')}"`;
}

function save() {
  const rows = [...samples.map(({ name }, i) => [i + 1, name, work.labels[i]]), ...earlier.map((row) => ["earlier", ...row])];
  const lines = rows.map(([rank, name, own]) => `${rank},${cell(name)},${cell(own)}\n`);
  const href = URL.createObjectURL(new Blob(["suggestion,sample,label\n", ...lines], { type: "text/csv" }));
  Object.assign(make("a", ""), { href, download: table }).click();
  work.isSaved = true;
  keep();
  show();
}

field.onkeydown = (event) => {
  event.stopPropagation();
  if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
  const typed = event.key === "Enter" ? field.value.trim().normalize() : "";
  if (typed && !work.classes.includes(typed)) work.classes.push(typed);
  if (typed) label(typed);
  field.value = "";
  field.blur();
};

onkeydown = (event) => {
  const name = work.classes[keys.indexOf(event.key)];
  const action = name
    ? () => label(name)
    : { ArrowRight: () => choose(chosen + 1), ArrowLeft: () => choose(chosen - 1), Backspace: () => label(""), Enter: () => field.focus() }[event.key];
  if (!action || event.ctrlKey || event.metaKey || event.altKey || (event.key === "Enter" && event.target.tagName === "BUTTON")) return;
  event.preventDefault();
  action();
};

$("#summary").textContent =
  "The most useful first. Click a class, or press its key, to label the framed sample. Enter starts a new class, ← and → move, " +
  `Backspace takes a label off, and a double click enlarges. Then save the table, and give it to vicinal train as --labels ${table}.`;
$("footer").before(make("main", "", make("section", "bar", buttons, make("div", "strip", field, clear, progress, saver)), make("section", "cards", ...cards)));
show();
