// Decisions stay in this browser, under each call's name, so they outlast a new run of the race.
const byId = (id) => document.getElementById(id);
const forms = calls.map((call) => byId(call.call));
const keyOf = (form) => `sportsense/${race}/${form.id}`;
const decisionOf = (form) => Object.fromEntries(new FormData(form));

function stored(use) {
  try {
    return use(localStorage);
  } catch {
    byId("unsaved").hidden = false;
  }
}

function count() {
  const marked = (name) => document.getElementsByClassName(name).length;
  const [confirmed, dismissed] = [marked("confirmed"), marked("dismissed")];
  const left = forms.length - confirmed - dismissed;
  byId("count").textContent = `${left} to decide, ${confirmed} confirmed, ${dismissed} dismissed`;
}

for (const form of forms) {
  const saved = JSON.parse(stored((storage) => storage.getItem(keyOf(form))) ?? "{}");
  for (const [name, value] of Object.entries(saved)) form.elements[name].value = value;
  const mark = () => (form.className = `call ${form.elements.decision.value}`);
  mark();
  form.onsubmit = () => false;
  form.oninput = () => {
    stored((storage) => storage.setItem(keyOf(form), JSON.stringify(decisionOf(form))));
    mark();
    count();
  };
}
count();

function cell(value) {
  if (typeof value !== "string") return value ?? "";
  // A spreadsheet would run text that starts like a formula.
  return `"${value.replace(/(^|[;\t\r\n])(?=[\s"]*[=+@-])/g, "$1'").replaceAll('"', '""')}"`;
}

function decisionsCsv() {
  const rows = calls.map((call, index) => ({ call: call.call, ...decisionOf(forms[index]), ...call }));
  const lines = [Object.keys(rows[0]), ...rows.map((row) => Object.values(row).map(cell))];
  return lines.map((line) => line.join(",") + "\r\n").join("");
}

byId("open-only").onchange = (event) => document.body.classList.toggle("open-only", event.target.checked);
byId("export").onclick = () => {
  const file = new Blob(["\ufeff", decisionsCsv()], { type: "text/csv" });
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: "decisions.csv" }).click();
};
