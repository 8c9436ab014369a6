$("#summary").textContent = "The samples to label next, the most useful first. Write their labels into the table.";
const figures = report.samples.map(([name, hex], rank) => thumbnail(hex, `${rank + 1}. ${name}`, { className: "large" }));
$("footer").before(make("section", "strip", ...figures));
