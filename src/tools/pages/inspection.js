const { expected } = report;
const samples = report.samples.sort((one, other) => one.score - other.score);
const isLabelled = samples.some(({ truth }) => truth);
const tints = { good: "#1f6fb5", faulty: "#c8481f", "": "#5d6b7c" };
const highest = 1.02 * Math.max(samples.at(-1).score, report.threshold);
const section = (title, text, ...content) => make("section", "", make("h2", "", title), make("p", "", text), ...content);

// A lane of dots for each kind of sample.
const lanes = Object.keys(tints).filter((kind) => samples.some(({ truth }) => truth === kind));
const chart = Object.assign(make("canvas", "chart"), { width: 2200, height: 50 + 110 * lanes.length });
function drawScores(threshold) {
  const pen = chart.getContext("2d");
  const x = (score) => 15 + (2170 * score) / highest;
  pen.reset();
  pen.font = "28px system-ui";
  lanes.forEach((kind, lane) => {
    Object.assign(pen, { fillStyle: tints[kind], globalAlpha: 1 }).fillText(kind || "no label", 0, 65 + 110 * lane);
    pen.globalAlpha = 0.6;
    samples.forEach(({ score, truth }, i) => {
      pen.beginPath();
      pen.arc(x(score), 85 + 110 * lane + ((i * 37) % 60), truth === kind ? 8 : 0, 0, 7);
      pen.fill();
    });
  });
  Object.assign(pen, { fillStyle: "#1d2733", globalAlpha: 1, textAlign: "center" }).fillRect(x(threshold) - 1, 40, 3, chart.height);
  pen.fillText(`faulty ← ${threshold.toFixed(3)} → good`, Math.min(Math.max(x(threshold), 170), 2030), 28);
}

function faultCard(sample) {
  const { name, score, view, faults, width, height } = sample;
  const area = faults.reduce((sum, fault) => sum + fault.area, 0);
  const size = area === width * height ? "unusual as a whole" : view.picture ? `${number(area)} pixels` : "";
  return sharpCard(view, `${name}\n${[score.toFixed(3), size].filter(Boolean).join(" · ")}`, faultMarks(sample));
}

const groups = [
  ["alarms", "False alarms", "Labelled good, and called faulty.", (truth, alarm) => alarm && truth === "good"],
  ["missed", "Missed faults", "Labelled faulty, and called good. Red marks where they are least sound.", (truth, alarm) => !alarm && truth === "faulty"],
  ["caught", isLabelled ? "Faults caught" : "Called faulty", "The worst first. A double click enlarges one.", (truth, alarm) => alarm && truth !== "good"],
].map(([id, title, text, holds]) => ({ holds, part: Object.assign(section(title, text, make("div", "cards"), make("p", "")), { id }) }));
const tiles = Object.assign(make("div", ""), { id: "tiles" });
const forecast = Object.assign(make("p", ""), { id: "forecast" });

function show(threshold) {
  const [alarms, missed, caught] = groups.map(({ holds, part }) => {
    const own = samples.filter(({ truth, score }) => holds(truth, score < threshold));
    const shown = own.filter(({ view }) => view);
    part.querySelector(".cards").replaceChildren(...shown.map((one) => (one.card ??= faultCard(one))));
    part.lastChild.textContent = own.length > shown.length ? `${number(own.length - shown.length)} more are not shown.` : "";
    part.hidden = own.length === 0;
    return own.length;
  });
  const counts = [[samples.length, "samples"], [alarms + caught, "called faulty"], ...(isLabelled ? [[alarms, "false alarms"], [missed, "faults missed"]] : [])];
  tiles.replaceChildren(...counts.map(([value, name]) => make("div", "tile", make("b", "", number(value)), name)));
  const rank = Math.max(1 + expected.filter((score) => score < threshold).length, expected.filter((score) => score <= threshold).length);
  const rate = rank / (expected.length + 1);
  forecast.textContent =
    threshold < expected[0]
      ? `By the model's own good samples, under ${percent(rate)} of new good ones would be called faulty.`
      : `By the model's own good samples, about ${percent(rate)} of new good ones would be called faulty.` +
        (rate <= 0.5 ? ` For such a threshold, train with --set false_alarms=${Math.ceil(1e4 * rate) / 1e4}.` : "");
  drawScores(threshold);
}

const slider = Object.assign(make("input", ""), { type: "range", min: 0, max: highest, step: "any", ariaLabel: "threshold" });
const reset = Object.assign(make("button", "", `Back to the model's ${report.threshold.toFixed(3)}`), { id: "reset" });
slider.oninput = () => show(slider.valueAsNumber);
reset.onclick = () => show((slider.valueAsNumber = report.threshold));
$("#summary").textContent = "A Vicinal report on an inspection.";
$("footer").before(
  make("main", "", tiles, section("Scores", "Higher is sounder. Move the slider to see what another threshold would do.", chart, slider, forecast, reset), ...groups.map(({ part }) => part)),
);
reset.click();
