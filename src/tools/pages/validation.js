const [BLUE, RED, GREY, FAINT] = ["#1f6fb5", "#c8481f", "#5d6b7c", "#e2e7ee"];
const figure = (value, digits = 4) => (Number.isFinite(value) ? String(Number(value.toPrecision(digits))) : "–");
const span = (values) => values.reduce(([low, high], value) => [Math.min(low, value), Math.max(high, value)], [Infinity, -Infinity]);
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const section = (title, text, ...content) => make("section", "", make("h2", "", title), make("p", "", text), ...content);
const tiles = (pairs) => make("div", "tiles", ...pairs.map(([value, name]) => make("div", "tile", make("b", "", value), name)));
const row = (tag, cells) => make("tr", "", ...cells.map((cell) => make(tag, "", cell)));
const table = (head, rows) => make("table", "", make("thead", "", row("th", head)), make("tbody", "", ...rows.map((cells) => row("td", cells))));

function shape(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

function ticks([low, high]) {
  const rough = Math.abs(high - low) / 7 || 1;
  const step = [1, 2, 5, 10].map((lead) => lead * 10 ** Math.floor(Math.log10(rough))).find((size) => size >= rough);
  const first = Math.ceil(Math.min(low, high) / step);
  return Array.from({ length: Math.floor(Math.max(low, high) / step) - first + 1 }, (_, k) => (first + k) * step);
}

// Axes over those spans. `draw` gets their scales, and returns the marks.
function chart({ across, up, names, width = 520, height = 380 }, draw) {
  const [left, right, top, bottom] = [68, width - 14, 10, height - 44];
  const share = (value, [low, high]) => Math.min(Math.max(0.03 + (0.94 * (value - low)) / (high - low || 1), 0), 1);
  const x = (value) => left + (right - left) * share(value, across);
  const y = (value) => bottom - (bottom - top) * share(value, up);
  const text = (words, attributes) => shape("text", { fill: GREY, "text-anchor": "middle", ...attributes }, words);
  return shape(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, class: "chart", role: "img", "aria-label": `${names[1]} against ${names[0]}`, "font-size": 13 },
    ...ticks(up).flatMap((at) => [shape("path", { d: `M${left} ${y(at)}H${right}`, stroke: FAINT }), text(figure(at, 7), { x: left - 6, y: y(at) + 4, "text-anchor": "end" })]),
    ...ticks(across).flatMap((at) => [shape("path", { d: `M${x(at)} ${top}V${bottom}`, stroke: FAINT }), text(figure(at, 7), { x: x(at), y: bottom + 17 })]),
    text(names[0], { x: (left + right) / 2, y: height - 6 }),
    text(names[1], { transform: `translate(13 ${(top + bottom) / 2}) rotate(-90)` }),
    shape("g", {}, ...draw(x, y)),
  );
}

const holds = ({ known, low, high }) => known === null || (low <= known && known <= high);
// A ring, unlike a colour, shows on a page in black and white.
const dot = (one, cx, cy) =>
  shape("circle", { cx, cy, r: 3.5, "stroke-width": 1.5, ...(holds(one) ? { fill: BLUE, "fill-opacity": 0.75 } : { fill: "white", stroke: RED }) }, shape("title", {}, one.name));

function plots(all, name, which) {
  const every = Math.ceil(all.length / 3000);
  const samples = all.filter((_, i) => i % every === 0);
  const ends = span(samples.flatMap(({ known, value }) => [known, value]));
  const reach = span(samples.map(({ known, value }) => Math.abs(value - known)))[1];
  const some = every > 1 ? ` One sample in ${every} is drawn.` : "";
  const against = chart({ across: ends, up: ends, names: [`known ${name}`, `found ${name}`] }, (x, y) => [
    shape("path", { d: `M${x(ends[0])} ${y(ends[0])}L${x(ends[1])} ${y(ends[1])}`, stroke: GREY }),
    ...samples.map((one) => dot(one, x(one.known), y(one.value))),
  ]);
  const residuals = chart({ across: ends, up: [-reach, reach], names: [`known ${name}`, "found less known"] }, (x, y) => [
    shape("path", { d: `M${x(ends[0])} ${y(0)}H${x(ends[1])}`, stroke: GREY }),
    ...samples.map((one) => dot(one, x(one.known), y(one.value - one.known))),
  ]);
  const inside = percent(all.filter(holds).length / all.length);
  return make(
    "div",
    "columns",
    section(`${which} against known`, `A ring lies outside its 90 % interval; ${inside} lie within.${some}`, against),
    section("Residuals", "They should scatter evenly about 0.", residuals),
  );
}

function largestErrors(samples, count) {
  const badness = (one) => (one.known === null ? one.high - one.low : Math.abs(one.value - one.known));
  const isNew = "outside" in samples[0];
  const cells = (one) => [one.name, figure(one.known), figure(one.value), `${figure(one.low)} to ${figure(one.high)}`, ...(isNew ? [one.outside ? "yes" : "no"] : [])];
  const shown = [...samples].sort((one, other) => badness(other) - badness(one)).slice(0, count);
  return table(["sample", "known", "found", "90 % interval", ...(isNew ? ["outside"] : [])], shown.map(cells));
}

function alongSignal({ axis, unit, mean, shares }) {
  const places = axis.length > 0 ? axis : shares.map((_, j) => j + 1);
  const [most, [low, high]] = [span(shares)[1], span(mean)];
  const names = [unit || (axis.length > 0 ? "place on the axis" : "point"), "share of each point, %"];
  return chart({ across: [places[0], places.at(-1)], up: [0, 100 * most], names, width: 1080, height: 300 }, (x, y) => {
    const line = (values) => values.map((value, j) => `${x(places[j]).toFixed(1)},${y(100 * value).toFixed(1)}`).join(" ");
    return [
      shape("polygon", { points: `${x(places[0])},${y(0)} ${line(shares)} ${x(places.at(-1))},${y(0)}`, fill: BLUE, "fill-opacity": 0.7 }),
      shape("polyline", { points: line(mean.map((value) => (most * (value - low)) / (high - low || 1))), fill: "none", stroke: GREY, "stroke-width": 1.5 }),
    ];
  });
}

function onPicture({ width, mean, shares }) {
  const [[low, high], most] = [span(mean), span(shares)[1] || 1];
  const picture = (colourOf, caption) => {
    const canvas = Object.assign(make("canvas", ""), { width, height: mean.length / width });
    const image = new ImageData(canvas.width, canvas.height);
    mean.forEach((value, i) => image.data.set([...colourOf((255 * (value - low)) / (high - low || 1), Math.sqrt(shares[i] / most)), 255], 4 * i));
    canvas.getContext("2d").putImageData(image, 0, 0);
    return make("figure", "large", canvas, make("figcaption", "", caption));
  };
  const tinted = (grey, share) => [200, 72, 31].map((tint) => share * tint + (1 - share) * (170 + grey / 3));
  return make("div", "strip", picture((grey) => [grey, grey, grey], "the mean picture"), picture(tinted, "what matters"));
}

function byColumn({ names, shares }) {
  const order = [...shares.keys()].sort((one, other) => shares[other] - shares[one]).slice(0, 20);
  const bar = (j) => Object.assign(make("div", "share"), { style: `width: ${(100 * shares[j]) / (shares[order[0]] || 1)}%` });
  return Object.assign(table(["column", "share", ""], order.map((j) => [names[j] ?? `column ${j + 1}`, percent(shares[j]), bar(j)])), { className: "bars" });
}

function matters(figures) {
  const [draw, how] = figures.width ? [onPicture, "The redder a place, the more."] : figures.axis ? [alongSignal, "The line is the mean signal."] : [byColumn, "The largest shares come first."];
  const elsewhere = figures.elsewhere > 0.005 ? ` ${percent(figures.elsewhere)} rests on the encoder's features, which have no place.` : "";
  return section("What matters", `How much the answers change as each value varies. ${how}${elsewhere}${figures.in_time ? ` The line is a power spectrum, and ${percent(figures.in_time)} rests on its course in time.` : ""}`, draw(figures));
}

function quantity({ name, least, greatest, fit, validation, prediction, samples, newSamples, slips, ...rest }) {
  const rows = [["RMSECV: training samples, left out", validation], ["RMSEP: new samples", prediction]].filter(([, own]) => own);
  const cells = rows.map(([title, own]) => [title, number(own.count), figure(own.rmse), figure(own.bias, 3), figure(own.sep), figure(own.slope, 3), own.r2?.toFixed(3) ?? "–", figure(own.rpd, 3)]);
  if (fit) cells.push(["RMSEC: training samples, as fitted", number(fit.count), figure(fit.rmse), "", "", "", "", ""]);
  const known = newSamples.filter((one) => one.known !== null);
  return make(
    "article",
    "",
    make("h2", "", `${name}, from ${figure(least, 6)} to ${figure(greatest, 6)}`),
    section("Errors", fit ? "New samples will have about the left-out error, and not that of the fit, which has seen its samples." : "The left-out error is that of the first instrument. Only new samples can show the error where the model was calibrated.", table(["", "samples", "RMSE", "bias", "SEP", "slope", "R²", "RPD"], cells)),
    ...(known.length > 0 ? [plots(known, name, "New samples")] : []),
    ...(newSamples.length > 0 ? [section("New samples", `${known.length > 0 ? "The largest errors" : "The widest intervals"} first, up to 100.`, make("div", "scroll", largestErrors(newSamples, 100)))] : []),
    plots(samples, name, "Left out"),
    matters(rest.matters),
    make(
      "div",
      "columns",
      section("Largest left-out errors", "Of the training samples.", largestErrors(samples, 8)),
      slips.length > 0
        ? section("Values that were not learned from", "They are far from what all other samples point to. Check them.", largestErrors(slips, slips.length))
        : section("Values that were not learned from", "None: every reference value was used."),
    ),
  );
}

function confusionMatrix({ classes, confusion }, sizes) {
  const order = [...classes.keys()].sort((one, other) => classes[one].localeCompare(classes[other], "en", { numeric: true }));
  const counts = new Map(confusion.map(([truth, answer, count]) => [`${truth} ${answer}`, count]));
  const cell = (truth, answer) => {
    const count = counts.get(`${truth} ${answer}`) ?? 0;
    const tint = `rgb(${truth === answer ? "31 111 181" : "200 72 31"} / ${count && 0.12 + (0.4 * count) / sizes[truth]})`;
    return Object.assign(make("td", "", count ? number(count) : ""), { style: `background: ${tint}` });
  };
  const lines = order.map((truth) => make("tr", "", make("th", "", classes[truth]), ...order.map((answer) => cell(truth, answer))));
  return make("table", "matrix", row("th", ["", ...order.map((c) => make("span", "", classes[c]))]), ...lines);
}

function classification({ classes, confusion, mistaken, accuracy }) {
  const [sizes, right] = [classes.map(() => 0), classes.map(() => 0)];
  for (const [truth, answer, count] of confusion) {
    sizes[truth] += count;
    if (truth === answer) right[truth] = count;
  }
  const sum = (values) => values.reduce((total, value) => total + value, 0);
  const tested = [...classes.keys()].filter((c) => sizes[c] > 0).sort((one, other) => right[one] / sizes[one] - right[other] / sizes[other]);
  const summary = [[percent(accuracy ?? NaN), "accuracy on held-out training samples"], [number(classes.length), "classes"]];
  const parts = report.matters ? [matters(report.matters)] : [];
  if (tested.length === 0) {
    const why = "That is so with one sample a class, with a pool, for some methods and for a model from an earlier release. Give the report samples to test on.";
    return make("article", "", tiles(summary), section("This model keeps no single left-out answers to show", why), ...parts);
  }
  summary.push([percent(sum(tested.map((c) => right[c] / sizes[c])) / tested.length), "balanced accuracy"], [number(sum(sizes) - sum(right)), `mistakes among ${number(sum(sizes))} left out`]);
  const recalls = table(["class", "left out", "recall"], tested.slice(0, 25).map((c) => [classes[c], number(sizes[c]), percent(right[c] / sizes[c])]));
  return make(
    "article",
    "",
    tiles(summary),
    ...(classes.length <= 40 ? [section("Confusion matrix", "Rows are the true classes, and columns the answers of a model without the sample.", confusionMatrix(report, sizes))] : []),
    ...parts,
    make("div", "columns", section("Classes", "The hardest first, up to 25.", recalls), section("Mistakes", mistaken.length > 0 ? "Up to 100, by the samples' names." : "None.", make("ul", "scroll", ...mistaken.map((line) => make("li", "", line))))),
  );
}

const facts = [["Date", report.date], ["Made by", `Vicinal ${report.version}, method ${report.method}`], ["Training samples", number(report.size)], ["Their SHA-256", report.checksum]];
if (report.field > 0) facts.push(["Calibrated since", `on ${counted(report.field, "sample")} of another instrument or day. The left-out figures are those of the training samples.`]);
if (report.learned > 0) facts.push(["Not new", `${counted(report.learned, "given sample")} had been used to train or to calibrate, and ${report.learned === 1 ? "is" : "are"} not among the new ones.`]);
$("#summary").textContent = "Validation on samples that were left out of training.";
$("footer").textContent = `Options: ${Object.entries(report.options).map((pair) => pair.join("=")).join("  ")}`;
$("footer").before(
  make("main", "", make("dl", "", ...facts.flatMap(([name, value]) => [make("dt", "", name), make("dd", "", value)])), ...(report.targets?.map(quantity) ?? [classification(report)])),
);
