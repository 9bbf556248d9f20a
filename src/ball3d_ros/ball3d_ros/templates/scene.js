const canvas = document.getElementById("scene"), pen = canvas.getContext("2d");
const chooser = document.getElementById("rally"), zoom = document.getElementById("zoom");
const colour = name => getComputedStyle(canvas).getPropertyValue(`--${name}`);
scene.rallies.forEach(([, , shots], n) => chooser.add(new Option(`rally ${n + 1}, ${shots} shots`, n)));
const points = scene.runs.flat();
const bounds = [0, 1, 2].map(axis => {
  const sorted = Float64Array.from(points, point => point[axis]).sort();
  return [sorted[Math.floor(0.02 * sorted.length)], sorted[Math.floor(0.98 * sorted.length)]];
});
const middle = bounds.map(([low, high]) => (low + high) / 2);
const size = Math.max(scene.faces.length ? 3.6 : 0, ...bounds.map(([low, high]) => 1.4 * (high - low)));
let bearing = -0.45, pitch = 0.4, width, height, pointer;

function onScreen(point) {
  const [x, y, z] = middle.map((centre, axis) => (point[axis] - centre) / size);
  const toward = x * Math.cos(bearing) + y * Math.sin(bearing), right = y * Math.cos(bearing) - x * Math.sin(bearing);
  const depth = Math.max(3 - toward * Math.cos(pitch) - z * Math.sin(pitch), 0.1), scale = 2.4 * width * 2 ** zoom.value / depth;
  return [width / 2 + scale * right, 0.45 * height - scale * (z * Math.cos(pitch) - toward * Math.sin(pitch))];
}

function outline(line) {
  pen.beginPath();
  line.forEach(point => pen.lineTo(...onScreen(point)));
}

function dot(point, fill) {
  pen.beginPath();
  pen.arc(...onScreen(point), 3.5, 0, 7);
  pen.fillStyle = fill;
  pen.fill();
}

function draw() {
  const [from, to] = scene.rallies[chooser.value] ?? [-Infinity, Infinity];
  const chosen = point => point[3] >= from - 0.01 && point[3] <= to + 0.01;
  [width, height] = [canvas.clientWidth, canvas.clientHeight];
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  pen.scale(devicePixelRatio, devicePixelRatio);
  scene.faces.forEach((face, n) => {
    outline(face);
    pen.fillStyle = n ? "#1c243066" : "#b9d0ea";
    pen.fill();
  });
  Object.assign(pen, { strokeStyle: colour("ink"), lineWidth: 1.4, lineJoin: "round", font: "13px system-ui" });
  for (const run of scene.runs) {
    outline(run.filter(chosen));
    pen.stroke();
  }
  scene.bounces.filter(chosen).forEach(bounce => dot(bounce, colour("alert")));
  scene.cameras.forEach((camera, n) => {
    dot(camera, colour("text"));
    pen.fillText(`  view ${n + 1}`, ...onScreen(camera));
  });
}

canvas.onpointerdown = event => (pointer = event);
canvas.onpointermove = event => {
  if (!event.buttons || !pointer) return;
  bearing -= (event.clientX - pointer.clientX) / 200;
  pitch = Math.min(Math.max(pitch + (event.clientY - pointer.clientY) / 200, -0.2), Math.PI / 2);
  pointer = event;
  draw();
};
if (scene.rallies.length) chooser.value = scene.rallies.reduce((best, r, n, all) => (r[2] > all[best][2] ? n : best), 0);
chooser.onchange = zoom.oninput = window.onresize = draw;
draw();
