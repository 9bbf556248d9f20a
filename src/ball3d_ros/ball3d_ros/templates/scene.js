const canvas = document.getElementById("scene"), pen = canvas.getContext("2d");
const chooser = document.getElementById("rally");
scene.rallies.forEach(([, , shots], n) => chooser.add(new Option(`rally ${n + 1}, ${shots} shots`, n)));
const points = scene.runs.flat();
const bounds = [0, 1, 2].map(axis => {
  const sorted = Float64Array.from(points, point => point[axis]).sort();
  return [sorted[Math.floor(0.02 * sorted.length)], sorted[Math.floor(0.98 * sorted.length)]];
});
const middle = bounds.map(([low, high]) => (low + high) / 2);
const size = Math.max(scene.faces.length ? 3.6 : 0, ...bounds.map(([low, high]) => 1.4 * (high - low)));
let bearing = -0.45, pitch = 0.4, zoom = 1;

function onScreen(point) {
  const [x, y, z] = middle.map((centre, axis) => (point[axis] - centre) / size);
  const toward = x * Math.cos(bearing) + y * Math.sin(bearing), right = y * Math.cos(bearing) - x * Math.sin(bearing);
  const depth = Math.max(3 - toward * Math.cos(pitch) - z * Math.sin(pitch), 0.1), scale = 4000 * zoom / depth;
  return [canvas.width / 2 + scale * right, 0.45 * canvas.height - scale * (z * Math.cos(pitch) - toward * Math.sin(pitch))];
}

function outline(line) {
  pen.beginPath();
  line.forEach(point => pen.lineTo(...onScreen(point)));
}

function dot(point, colour) {
  pen.beginPath();
  pen.arc(...onScreen(point), 7, 0, 7);
  pen.fillStyle = colour;
  pen.fill();
}

function draw() {
  const [from, to] = scene.rallies[chooser.value] ?? [-Infinity, Infinity];
  const chosen = point => point[3] >= from - 0.01 && point[3] <= to + 0.01;
  pen.clearRect(0, 0, canvas.width, canvas.height);
  scene.faces.forEach((face, n) => {
    outline(face);
    pen.fillStyle = n ? "#1c243066" : "#b9d0ea";
    pen.fill();
  });
  Object.assign(pen, { strokeStyle: "#1f5fa8", lineWidth: 2.5, lineJoin: "round", font: "28px system-ui" });
  for (const run of scene.runs) {
    outline(run.filter(chosen));
    pen.stroke();
  }
  scene.bounces.filter(chosen).forEach(bounce => dot(bounce, "#c0392b"));
  scene.cameras.forEach((camera, n) => {
    dot(camera, "#1c2430");
    pen.fillText(`  view ${n + 1}`, ...onScreen(camera));
  });
}

canvas.onpointermove = event => {
  if (!event.buttons) return;
  bearing -= event.movementX / 200;
  pitch = Math.min(Math.max(pitch + event.movementY / 200, -0.2), Math.PI / 2);
  draw();
};
canvas.onwheel = event => {
  event.preventDefault();
  zoom *= Math.exp(-event.deltaY / 1000);
  draw();
};
if (scene.rallies.length) chooser.value = scene.rallies.reduce((best, r, n, all) => (r[2] > all[best][2] ? n : best), 0);
chooser.onchange = draw;
draw();
