
// What the app's page does. Each action runs commands, and keeps what they said in `state`.
const token = new URLSearchParams(location.search).get("token");
const address = (route, query = {}) => `${route}?${new URLSearchParams({ ...query, token })}`;
const shownCount = 48;

// The server keeps it, so that a reload goes on where the page was.
let state = { queue: [], flags: [], lessons: [], labels: {}, first: {}, classes: [], commands: {}, notes: {}, errors: {}, rejects: true };
// What is drawn of the samples. It is large, and quick to fetch again.
const seen = { data: null, table: null, asked: null, folders: {} };

async function call(route, query, body) {
  const response = await fetch(address(route, query), body === undefined ? {} : { method: "POST", body }).catch(() => {
    throw new Error("the app has ended; start vicinal app again");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

let saving = Promise.resolve();
const save = () => (saving = saving.then(() => call("/state", {}, JSON.stringify(state))).catch(() => {}));

const asPath = (path) => (path.startsWith("-") ? `./${path}` : path);
const valuesOf = (name) => state.flags.filter((flag) => flag.startsWith(`--${name}=`)).map((flag) => flag.slice(name.length + 3));
const readingFlags = () => state.flags.filter((flag) => !/^--(method|good)=/.test(flag));
const method = () => valuesOf("method")[0] ?? seen.data?.method;
const isFlag = (word) => word.startsWith("--");
// What the model is to answer. A clicked label holds only for the question that it was given to.
const question = () => JSON.stringify([state.data, method(), Boolean(state.suggested), targetsOf(seen.data) || valuesOf("target"), ...["labels", "label-pattern", "window", "good"].map(valuesOf)]);
const targetsOf = (found) => found?.columns.filter(({ role }) => role === "label").map(({ name }) => name).join();
// A sample is named by its file or row, which mean another once that file has changed.
const stampOf = async (words) => String(await Promise.all(words.filter((word) => !isFlag(word)).map((path) => call("/stamp", { path }))));
const task = () => (state.about.targets ? "regress" : "threshold" in state.about ? "inspect" : "classify");

function typed(words) {
  const quoted = (word) => (/^[\w./:,@%+=-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
  const parts = (word) => (/^--[\w-]+=[^-]/.test(word) ? word.split(/=(.*)/s, 2) : [word]);
  return ["vicinal", ...words.flatMap(parts).map((word) => (word === "--output" ? "-o" : quoted(word)))].join(" ");
}

function parseCsv(text) {
  const rows = [[]];
  for (const [, quoted, plain, end] of text.matchAll(/(?:"((?:[^"]|"")*)"|([^,\n]*))(,|\n)/g)) {
    rows.at(-1).push((quoted?.replaceAll('""', '"') ?? plain).replace(/^'(?=[=+\-@\t\r'])/, ""));
    if (end === "\n") rows.push([]);
  }
  const [header = [], ...lines] = rows.slice(0, -1);
  return { header, lines };
}

// A job has a key, so an action that a reload starts again finds the commands that it has run.
async function command(job, words, { shown = words, partly = false } = {}) {
  const key = `${job.key}-${job.count++}`;
  for (;;) {
    if (job.cancelled) throw new Error("cancelled");
    const found = await call("/run", { key }, JSON.stringify(words));
    showProgress(found.progress);
    if ("status" in found) {
      if (shown) job.commands.push(typed(shown));
      if (found.status === 0 || (partly && found.status === 1 && found.out)) return found;
      const message = found.err.findLast((line) => line.startsWith("vicinal: "))?.slice(9) ?? "the command was stopped";
      throw Object.assign(new Error(message), { remedies: found.remedies });
    }
  }
}

const lookAt = async (job, words, shown = null) => {
  const found = await command(job, ["look", ...words], { shown });
  return { ...JSON.parse(found.out), notes: found.err };
};

async function lookAtData(job) {
  const words = [...state.data, ...state.flags.filter((flag) => !/^--(good|encoder)=/.test(flag))];
  const rows = state.suggested ? [`--rows=${state.suggested}`] : [];
  seen.data = await lookAt(job, [...words, ...rows], ["info", ...words]);
  state.notes.data = seen.data.notes;
}

async function lookAtAsked(job) {
  const rows = state.order.slice(0, state.shown).map((i) => i + 1);
  seen.asked = rows.length ? await lookAt(job, [...state.asked, `--model=${state.model}`, `--rows=${rows}`]) : null;
}

async function describe(job, model) {
  state.about = JSON.parse((await command(job, ["info", model, "--json"], { shown: null })).out);
  state.model = model;
}

async function answer(job) {
  const rejects = state.rejects && state.about.method === "lclrd" ? ["--reject=0.05"] : [];
  const found = await command(job, ["predict", state.model, ...state.asked, ...rejects], { partly: true });
  state.csv = found.out;
  state.notes.ask = found.err;
}

// Regressors' answers keep their order. Of the others, those come first that a label would help most.
function sortAnswers() {
  const { lines } = parseCsv(state.csv);
  const figure = (i) => (task() === "regress" ? i : Number(lines[i][2]));
  state.order = [...lines.keys()].filter((i) => lines[i][1] !== "").sort((i, k) => figure(i) - figure(k));
}

// The labels that were given to suggested samples, which stay with their data.
const firstLabels = () => (state.first[JSON.stringify([state.data, state.firstStamp, valuesOf("window")])] ??= {});
function firstLabelsCsv() {
  const cell = (text) => `"${text.replaceAll('"', '""')}"`;
  return `suggestion,sample,label\n${Object.entries(firstLabels()).map(([name, label], k) => `${k + 1},${cell(name)},${cell(label)}\n`).join("")}`;
}

const isForNewcomers = (line) => !/^(views|saved|shape|tuning|threshold|\w+ solver: con)/.test(line);

async function teach(job, words) {
  const found = await command(job, [words[0], state.model, ...words.slice(1), `--output=${state.model}`]);
  state.notes.improve = found.err.filter(isForNewcomers);
  // The rate of false alarms that the training gave no longer holds.
  state.notes.train = state.notes.train.filter((line) => !line.includes("will be called faulty"));
}

// Each has the step at which its commands and errors are shown, and what to say meanwhile.
const actions = {
  read: ["data", "Reading the data", async (job, changes) => {
    Object.assign(state, changes);
    seen.data = seen.table = null;
    delete state.errors.train;
    await lookAtData(job).catch(async (error) => {
      // The column to learn is easiest to choose in the table itself.
      if (error.remedies?.some((flag) => flag.startsWith("--target="))) seen.table = await lookAt(job, [...state.data, ...readingFlags().filter((flag) => !flag.startsWith("--labels=")), "--labels=none"]).catch(() => null);
      throw error;
    });
  }],
  suggest: ["data", "Choosing samples to label", async (job) => {
    const found = await command(job, ["suggest", ...state.data, ...readingFlags(), `--count=${Math.min(12, seen.data.count)}`]);
    const names = new Set(parseCsv(found.out).lines.map((line) => line[1]));
    const all = await command(job, ["look", ...state.data, ...readingFlags(), "--names"], { shown: null });
    state.firstStamp = await stampOf(state.data);
    state.classes = [...new Set([...state.classes, ...Object.values(firstLabels())])];
    state.suggested = JSON.parse(all.out).flatMap((name, i) => (names.has(name) ? [i + 1] : []));
    await lookAtData({ ...job, key: `${job.key}-look`, commands: [] });
  }],
  train: ["train", "Training", async (job) => {
    // The queue keeps the plan, so that a reload goes on with the same name.
    const { model, lessons, lost } = (state.queue[0].plan ??= await planTraining());
    await save();
    let flags = [...state.flags, ...(method() === "inspect" && !valuesOf("method").length ? ["--method=inspect"] : [])];
    if (state.suggested) {
      flags = flags.filter((flag) => flag !== "--labels=none");
      flags.push(`--labels=${await call("/upload", { path: `${job.key}/labels.csv` }, firstLabelsCsv())}`);
    }
    const words = ["train", ...state.data, ...flags, `--output=${model}`];
    const found = await command(job, words, { shown: words.map((word) => (state.suggested && word.startsWith("--labels=") ? "--labels=labels.csv" : word)) });
    if (state.question !== question()) state.csv = null;
    state.labels = Object.fromEntries(lessons.map(({ words, label }) => [subjectOf(words), label]));
    for (const record of [state.commands, state.notes, state.errors]) delete record.improve;
    const earlier = state.trained;
    Object.assign(state, { trained: model, question: question(), page: null });
    state.notes.train = [...found.out.trim().split("\n").filter(isForNewcomers), ...found.err];
    await describe(job, model);
    for (const { words } of lessons) await teach(job, words);
    const labels = lessons.filter(({ words }) => words[0] === "enroll").length;
    // The fit's own figures are from before those labels.
    if (labels) state.notes.train = [state.notes.train[0], `then learned the ${plural(labels, "label")} that you gave; the validation has its figures`];
    if (lost) {
      state.notes.train.push(`warning: this model lacks ${plural(lost, "label")} that you gave, since the files have changed${earlier ? `; ${earlier} keeps them` : ""}`);
      state.lessons = state.lessons.filter((lesson) => lesson.question !== state.question || lessons.some(({ key }) => key === lesson.key));
    }
    act("validate");
    if (state.asked ?? state.suggested) act("ask", state.asked ?? state.data);
  }],
  open: ["train", "Opening the model", async (job, model) => {
    await describe(job, model);
    Object.assign(state, { data: null, flags: [], question: null, labels: {}, suggested: null, trained: null, page: null });
    seen.data = null;
    state.notes.train = [];
    if (task() !== "inspect") act("validate");
    if (state.asked) act("ask", state.asked);
  }],
  validate: ["validation", "Writing the validation", async (job) => {
    const page = `${job.key}.html`;
    const words = ["report", state.model, ...(task() === "inspect" ? state.data : [])];
    await command(job, [...words, `--output=${report.scratch}/pages/${page}`], { shown: [...words, "--output=validation.html"] });
    Object.assign(state, { page, isStale: false });
  }],
  suspects: ["suspects", "Checking the labels", async (job) => {
    const flags = [...readingFlags(), `--method=${method()}`];
    const { lines } = parseCsv((await command(job, ["suspects", ...state.data, ...flags])).out);
    const doubtful = lines.filter((line) => line[3] > 0.5).slice(0, 10);
    state.notes.suspects = doubtful.map(([name, label, like]) => `${name} is labelled ${label}, and looks like ${like}`);
    if (!doubtful.length) state.notes.suspects = ["No training sample looks mislabelled or damaged."];
  }],
  ask: ["ask", "Answering", async (job, paths) => {
    const stamp = await stampOf(paths);
    for (const lesson of state.lessons) if ((await stampOf(lesson.words.slice(1))) !== lesson.stamp) delete state.labels[subjectOf(lesson.words)];
    Object.assign(state, { asked: paths, stamp, csv: null, shown: shownCount });
    seen.asked = null;
    await answer(job);
    sortAnswers();
    await lookAtAsked(job);
  }],
  more: ["improve", "Drawing more", async (job) => {
    state.shown += shownCount;
    await lookAtAsked(job);
  }],
  learn: ["improve", "Learning", async (job, words, row, label) => {
    if (row) await requireUnchanged();
    await teach(job, words);
    await remember(job, words, label);
    state.isStale = true;
    if (state.queue[1]?.name === "learn") return;
    await Promise.all([answer(job), describe(job, state.model)]);
    if (task() === "inspect") await lookAtAsked(job);
  }],
  relearn: ["improve", "Changing the label", async (job, words, row, label) => {
    if (!state.question) throw new Error("a model that was opened cannot be trained again here; run vicinal enroll --remove");
    if (label) await requireUnchanged();
    await remember(job, words, label);
    train();
  }],
  redraw: ["reload", "Drawing the samples", async (job) => {
    if (state.data && !state.errors.data) await lookAtData(job);
    if (state.csv) await lookAtAsked(job);
  }],
};

let running = null;

async function work() {
  while (!running && state.queue.length) {
    const { name, key, args } = state.queue[0];
    const [step, text, action] = actions[name];
    const job = (running = { key, count: 0, commands: [], text });
    await save();
    delete state.errors[step];
    showProgress("");
    try {
      await action(job, ...args);
    } catch (error) {
      if (!job.cancelled) state.errors[step] = { message: error.message, remedies: error.remedies ?? [], row: args[1] };
    }
    state.commands[step] = job.commands;
    state.queue.splice(0, job.cancelled ? Infinity : 1);
    running = null;
    save();
    draw(name);
  }
}

function act(name, ...args) {
  state.queue.push({ name, args, key: crypto.randomUUID() });
  running ? save() : work();
}

function cancel() {
  if (running) running.cancelled = true;
  call("/cancel", {}, "");
}

function chooseData(paths) {
  if (paths.length === 1 && paths[0].endsWith(".vicinal")) return act("open", paths[0]);
  const fresh = { flags: [], question: null, labels: {}, classes: [], notes: {}, errors: {}, commands: {} };
  act("read", { ...fresh, data: paths, suggested: null, trained: null, model: null, about: null, page: null, asked: null, csv: null });
}

// Sets flags of the reading and the training; an empty list takes one away.
function setFlags(changes) {
  const flags = state.flags.filter((flag) => !(flag.slice(2).split("=")[0] in changes));
  for (const [name, values] of Object.entries(changes)) flags.push(...values.map((value) => `--${name}${value === undefined ? "" : `=${value}`}`));
  act("read", { flags, suggested: null });
}

// A model is replaced only by one that answers the same question, and knows all its labels.
async function planTraining() {
  const given = state.lessons.filter((lesson) => lesson.question === question());
  const lessons = [];
  for (const lesson of given) if ((await stampOf(lesson.words.slice(1))) === lesson.stamp) lessons.push(lesson);
  const lost = given.length - lessons.length;
  if (state.trained && state.question === question() && !lost) return { model: state.trained, lessons, lost };
  const [first] = state.data;
  const stem = (state.data.length > 1 ? "model" : (first === "." ? report.folder : first).split("/").at(-1)).replace(/\.[^.]*$/, "");
  return { model: asPath(await call("/name", { path: stem || "model" })), lessons, lost };
}
const train = () => act("train");

async function requireUnchanged() {
  if ((await stampOf(state.asked)) !== state.stamp) throw new Error("these files have changed since they were answered; pick them again");
}

// A lesson's last word is its label or rate, and the others name what it is about.
const subjectOf = (words) => JSON.stringify(words.slice(0, -1));
const lessonOn = ({ row, name, is_file }, text) => ["enroll", ...(is_file ? [asPath(name)] : [...state.asked, `--rows=${row}`]), `--as=${text}`];
const labelOf = (sample) => state.labels[subjectOf(lessonOn(sample))];

// The lesson replaces any earlier one on its subject. Without a label, it only drops that.
async function remember(job, words, label) {
  const stamp = await stampOf(words.slice(1));
  const isReplaced = (lesson) => lesson.question === state.question && lesson.stamp === stamp && subjectOf(lesson.words) === subjectOf(words);
  state.lessons = state.lessons.filter((lesson) => !isReplaced(lesson));
  if (label) state.lessons.push({ key: job.key, words, label, stamp, question: state.question });
  state.labels[subjectOf(words)] = label || undefined;
}

// The same label again, or none, takes it back. Enrolment would take a table's row under another
// label for a trial that was run again, so that needs a new training too.
function label(sample, text) {
  const given = labelOf(sample);
  if (given && (!text || text === given)) act("relearn", lessonOn(sample), sample.row, "");
  else if (text) act(given && sample.view.cells ? "relearn" : "learn", lessonOn(sample, text), sample.row, text);
}

// Each is a file, and its path from what was dropped. Gives the paths of the top ones.
async function upload(files) {
  const batch = crypto.randomUUID().slice(0, 6);
  const job = (running = { text: "Copying the files" });
  const taken = new Set();
  for (const own of files) {
    const path = own[1];
    for (let k = 2; taken.has(own[1]); k++) own[1] = path.replace(/(\.[^./]*)?$/, ` (${k})$1`);
    taken.add(own[1]);
  }
  try {
    for (const [k, [file, path]] of files.entries()) {
      if (job.cancelled) return null;
      showProgress("", k / files.length);
      await call("/upload", { path: `${batch}/${path}` }, file);
    }
  } finally {
    running = null;
    showProgress("");
  }
  const tops = [...new Set(files.map(([, path]) => path.split("/")[0]))];
  const folder = `${report.scratch}/dropped/${batch}`;
  return tops.length > 1 && (tops.length > 200 || tops.length < files.length) ? [folder] : tops.map((top) => `${folder}/${top}`);
}

async function filesBelow(entry) {
  if (entry.isFile) return [[await new Promise(entry.file.bind(entry)), entry.fullPath.slice(1)]];
  const [reader, files] = [entry.createReader(), []];
  for (let some; (some = await new Promise(reader.readEntries.bind(reader))).length; ) {
    for (const own of some) files.push(...(await filesBelow(own)));
  }
  return files;
}
